// The calls of linters and typecheckers in a command. A later run may leave out one that passed.
import { dirname } from "node:path";
import { allFoldersUp } from "../system/paths.js";
import { formatList } from "../util/format-list.js";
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
  return [...paths].some((path) => allFoldersUp(dirname(path)).some((it) => searched.has(it)));
}

/** For a message: the programs of those calls. */
export function toolsIn(calls: readonly string[]): string {
  return formatList([...new Set(calls.map((name) => name.replace(/ .*/, "")))]);
}

export class Calls {
  readonly #all = new Map<string, Call>();

  of(name: string): Call {
    const call = this.#all.get(name) ?? { reads: noReads(), owed: 0 };
    this.#all.set(name, call);
    return call;
  }

  addTo(trace: Trace): void {
    for (const [name, { reads, owed, partOf }] of this.#all) {
      const isAlone = owed === 0 && !reads.blind && !couldFind(reads.paths.search, trace.written);
      if (partOf || !isAlone) addReads(trace[partOf ?? "beside"], reads);
      else trace.calls.set(name, reads);
    }
  }
}
