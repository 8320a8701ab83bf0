// What a run changed, and what that means for those who looked at the same paths.
import { dirname, sep } from "node:path";
import type { Event } from "../probe/events.js";
import type { Access } from "./trace.js";
import { stemsOf } from "./view.js";

type Write = Omit<Extract<Event, { is: "write" }>, "is" | "path"> & {
  removesAll?: boolean | undefined;
};

const NEVER = Number.POSITIVE_INFINITY;

interface History {
  /** The first change. */
  first?: Write;
  /** From when on nothing is left of what was there. */
  replacedAt: number;
  /** Test files, and `""` for all else. */
  writers: Set<string>;
  /** Those who made sure of a folder, and so do not need another to, each with the time. */
  makers: Map<string, number>;
}

export class Writes {
  readonly #histories = new Map<string, History>();
  /** The test files that added an entry to each folder. */
  readonly #fillers = new Map<string, Set<string>>();
  readonly #removed: string[] = [];
  readonly #replaced = new Map<string, number>();

  /** When each access to a path was first an input. */
  readonly #looks = new Map<string, number>();

  get size(): number {
    return this.#histories.size;
  }

  add(path: string, write: Write, file = ""): void {
    const history: History = this.#histories.get(path) ?? {
      replacedAt: NEVER,
      writers: new Set(),
      makers: new Map(),
    };
    this.#histories.set(path, history);
    this.#replaced.clear();
    if (write.folder)
      history.makers.set(file, Math.min(write.at, history.makers.get(file) ?? write.at));
    if (write.folder && write.existed) return;
    if (write.removesAll) this.#removed.push(path);
    history.writers.add(file);
    if (!history.first || write.at < history.first.at) history.first = write;
    if (!write.keeps || !write.existed) history.replacedAt = Math.min(history.replacedAt, write.at);
    if (!file || write.existed) return;
    this.#fillers.set(dirname(path), (this.#fillers.get(dirname(path)) ?? new Set()).add(file));
  }

  addLook(access: Access, path: string, at: number): void {
    const key = `${access === "read" ? "stat" : access} ${path}`;
    if (at < (this.#looks.get(key) ?? NEVER)) this.#looks.set(key, at);
  }

  /** What the command, apart from its test files, replaced or made sure of before anything could notice it. */
  *madeUnseen(): Generator<string> {
    for (const [path, { replacedAt, writers, makers }] of this.#histories) {
      const isOwn = writers.size === 1 && writers.has("");
      const at = Math.min(isOwn ? replacedAt : NEVER, makers.get("") ?? NEVER);
      const imports = [dirname(path), ...stemsOf(path)].map((it) => `resolve ${it}`);
      const looks = [`stat ${path}`, `list ${path}`, `list ${dirname(path)}`, ...imports];
      if (looks.every((key) => at < (this.#looks.get(key) ?? NEVER))) yield path;
    }
  }

  has(path: string): boolean {
    return this.#histories.get(path)?.first !== undefined;
  }

  /** Whether what was there at that time, or in a folder around it, was the run's own work. */
  isMade(path: string, at: number): boolean {
    const own = this.#histories.get(path);
    if (own && own.replacedAt <= at) return true;
    return this.#replacedAt(dirname(path)) <= at;
  }

  /** Whether that test file, or the rest of the command, had made sure of the folder by then. */
  isEnsured(path: string, at: number, file = ""): boolean {
    const makers = this.#histories.get(path)?.makers;
    return [file, ""].some((it) => (makers?.get(it) ?? at) < at);
  }

  /** When the run first created or removed the folder, or one around it. */
  #replacedAt(folder: string): number {
    let time = this.#replaced.get(folder);
    if (time !== undefined) return time;
    time = this.#histories.get(folder)?.replacedAt ?? NEVER;
    if (dirname(folder) !== folder) time = Math.min(time, this.#replacedAt(dirname(folder)));
    this.#replaced.set(folder, time);
    return time;
  }

  /** Whether the test file wrote there, under a name that another could choose too. */
  isScratch(path: string, file: string): boolean {
    const own = this.#histories.get(path);
    if (!own?.writers.has(file) || own.makers.has(file)) return false;
    for (let inner = path; dirname(inner) !== inner; inner = dirname(inner))
      if (this.#histories.get(inner)?.first?.unique) return false;
    return true;
  }

  /** Whether something other than a test file made it, or a folder around it. */
  isBuilt(path: string): boolean {
    if (this.#histories.get(path)?.writers.has("")) return true;
    return dirname(path) !== path && this.isBuilt(dirname(path));
  }

  /** Whether it was there before the run, which changed it. */
  isRewritten(path: string): boolean {
    const own = this.#histories.get(path)?.first;
    // A shell's `rm` names only the folder.
    return own?.existed || this.#removed.some((folder) => path.startsWith(folder + sep));
  }

  /** A test file other than `file` whose writes this look could see. */
  otherWriter(path: string, access: Access, file = ""): string | undefined {
    const history = this.#histories.get(path);
    const writers = history?.makers.has(file) ? [] : (history?.writers ?? []);
    const fillers = access === "list" ? (this.#fillers.get(path) ?? []) : [];
    for (const group of [writers, fillers])
      for (const it of group) if (it && it !== file) return it;
    return undefined;
  }
}
