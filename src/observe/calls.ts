// The calls of linters and typecheckers in a command. A later run may leave out one that passed.
import { dirname } from "node:path";
import type { Event } from "../probe/events.js";
import { allFoldersUp } from "../system/paths.js";
import { addReads, noReads, type Reads, type Trace } from "./trace.js";

interface Call {
  reads: Reads;
  /** How many passes it still owes. */
  owed: number;
  /** Where its reads belong, if it cannot stand alone. */
  partOf?: "beside" | "shared";
}

/** Whether a search of those folders could come upon one of the paths. */
export function couldFind(searched: ReadonlySet<string>, paths: Iterable<string>): boolean {
  if (searched.size === 0) return false;
  return [...paths].some((path) => allFoldersUp(dirname(path)).some((it) => searched.has(it)));
}

export class Calls {
  readonly #all = new Map<string, Call>();
  readonly #skipped = new Set<string>();

  readsOf(name: string): Reads {
    return this.#of(name).reads;
  }

  tally({ name, state }: Extract<Event, { is: "call" }>): void {
    if (state === "skipped") this.#skipped.add(name);
    else this.#of(name).owed += state === "begun" ? 1 : -1;
  }

  /** All else may depend on what it reads. */
  mayWrite(name: string): void {
    this.#of(name).partOf = "shared";
  }

  /** It uses what the run made, so it cannot be left out. */
  follows(name: string): void {
    this.#of(name).partOf ??= "beside";
  }

  addTo(trace: Trace): void {
    trace.skippedCalls = this.#skipped;
    for (const [name, { reads, owed, partOf }] of this.#all) {
      const isAlone = owed === 0 && !reads.blind && !couldFind(reads.paths.search, trace.written);
      if (partOf || !isAlone) addReads(trace[partOf ?? "beside"], reads);
      else trace.calls.set(name, reads);
    }
  }

  #of(name: string): Call {
    const call = this.#all.get(name) ?? { reads: noReads(), owed: 0 };
    this.#all.set(name, call);
    return call;
  }
}
