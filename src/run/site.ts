import type { Repository } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import type { Place } from "./environment.js";

/** A working tree that holds the content to verify: the user's own, or a private checkout. */
export interface Site extends Place {
  repo: Repository;
  /** Its content when the checks begin. */
  start: Snapshot;
  /** `borrowed` is the user's working tree standing in for a pushed commit. */
  kind: "own" | "borrowed" | "checkout";
  close?(): Promise<void> | void;
}
