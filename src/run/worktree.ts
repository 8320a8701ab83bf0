import type { Content } from "../git/content.js";
import type { Repository } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import type { Place } from "../project/environment.js";
import type { Doubt } from "../proof/doubt.js";

/** An agent's turn, at its stop. */
export interface TurnScope {
  /** The content that it began with. */
  start: Content;
  /** No start is on record, so that content may hold work of the agent's. */
  isGuessed?: boolean;
  /** The files that it changed, which alone a fix may rewrite. */
  files: ReadonlySet<string>;
}

/** What keeps a fix from running in the working tree. */
export interface Confinement {
  /** The worktrees inside this one, which a tool may walk into. */
  nested: string[];
  turn: TurnScope | undefined;
}

/** A working tree that holds the content to verify: the user's own, or a private checkout. */
export interface Worktree extends Place {
  repo: Repository;
  /** Its content when the checks begin. */
  start: Snapshot;
  /** `borrowed` is the user's working tree standing in for a pushed commit. */
  kind: "own" | "borrowed" | "checkout";
  /** For `checkout`: the folder that holds it, and its copies of what lies around the user's tree. */
  top?: string;
  /** What here could make a check pass, and git does not carry. */
  doubts?: readonly Doubt[];
  /** Its installs that no lockfile names. A pass counts for a push once a private checkout gets the same. */
  awaitedInstalls?: string[];
  /** For `checkout`: what its set-up makes, and whether that works, may depend on the sources. */
  hasScriptedSetup?: boolean;
  confinement?: Confinement | undefined;
  /** For `borrowed`: it cannot stand in after all, so the next one is a private checkout. */
  giveBack?(reason: string): void;
  /** The user's files that have been written since the start, even with the same bytes. */
  written?(): string[];
  close?(): Promise<void> | void;
}
