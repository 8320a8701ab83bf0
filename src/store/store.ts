import {
  chmodSync,
  closeSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { mayWrite, namesIn, openToAppend, renameOver } from "../system/files.js";
import { digest } from "../util/digest.js";
import { attempt, succeeds } from "../util/errors.js";
import { Logs } from "./logs.js";

export const STORE_NAME = ".verify";

/** A name that sorts by time and is unique among concurrent runs. */
export function timeName(time = Date.now()): string {
  const chance = Math.random().toString(16).slice(2, 8).padEnd(6, "0");
  return `${new Date(time).toISOString().replace(/[-:.]/g, "")}-${chance}`;
}

/**
 * The `.verify` folder beside a config. Paths are relative to it, and no method throws. Its files
 * have no extension that a formatter knows, since some formatters ignore nested ignore files.
 * What lies behind a link is not ours: no method lists, reads, writes or removes it.
 */
export class Store {
  /** The folder that holds the store. */
  readonly home: string;
  readonly logs: Logs;
  #ready = false;

  constructor(home: string) {
    this.home = home;
    this.logs = new Logs(this);
  }

  path(...parts: string[]): string {
    return join(this.home, STORE_NAME, ...parts);
  }

  list(folder: string): string[] {
    return attempt(() => namesIn(this.#folder(folder))) ?? [];
  }

  read(file: string): Buffer | undefined {
    // Reading a named pipe would block for ever.
    return attempt(() => {
      const path = this.#entry(file);
      return lstatSync(path).isFile() ? readFileSync(path) : undefined;
    });
  }

  /** True too if the folder does not exist yet but could be made. */
  isWritable(folder: string): boolean {
    const path = folder === ".." ? this.home : attempt(() => this.#folder(folder));
    if (!path) return false;
    const stat = attempt(() => lstatSync(path));
    if (!stat) return folder !== ".." && this.isWritable(folder === "." ? ".." : dirname(folder));
    return stat.isDirectory() && mayWrite(path);
  }

  /** Makes a folder, and before anything else the file by which git ignores the store. */
  makeFolder(folder: string): boolean {
    return succeeds(() => {
      const path = this.#folder(folder);
      if (!this.#ready || !lstatSync(this.path(".gitignore"), { throwIfNoEntry: false })) {
        this.#create();
      }
      mkdirSync(path, { recursive: true });
    });
  }

  /** Writes by atomic rename, so that a reader finds all of the file or none. */
  write(file: string, data: string | Uint8Array): boolean {
    if (!this.makeFolder(dirname(file))) return false;
    const draft = this.path(`${file}.${timeName()}.draft`);
    const written = succeeds(() => {
      writeFileSync(draft, data);
      renameOver(draft, this.path(file));
    });
    if (!written) attempt(() => rmSync(draft));
    return written;
  }

  /** The time by the clock that stamps the files here. It may be coarse, or another machine's. */
  now(): number {
    const file = `${timeName()}.draft`;
    const isMade = this.makeFolder(".") && this.append(file, "");
    const time = isMade ? attempt(() => lstatSync(this.path(file)).ctimeMs) : undefined;
    this.remove(file);
    return time ?? Date.now();
  }

  /** Writes a value as JSON, with a digest by which damage shows. */
  writeSealed(file: string, value: unknown): boolean {
    return this.write(file, JSON.stringify({ seal: digest(value), value }));
  }

  readSealed<T>(file: string): T | undefined {
    const found = attempt(() => JSON.parse(`${this.read(file)}`));
    return found?.value && found.seal === digest(found.value) ? found.value : undefined;
  }

  /** Adds to the end of a file, whose folder must exist. */
  append(file: string, text: string): boolean {
    const fd = attempt(() => openToAppend(this.#entry(file)));
    if (fd === undefined) return false;
    const written = succeeds(() => writeFileSync(fd, text));
    attempt(() => closeSync(fd));
    return written;
  }

  remove(path: string): boolean {
    return succeeds(() => rmSync(this.#entry(path), { recursive: true, force: true }));
  }

  /** The path of a folder. Throws if it, or one above it in the store, is a link or a file. */
  #folder(folder: string): string {
    const path = folder === "." ? this.path() : this.#entry(folder);
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat && !stat.isDirectory()) throw new Error("not a folder");
    return path;
  }

  #entry(path: string): string {
    return join(this.#folder(dirname(path)), basename(path));
  }

  #create(): void {
    mkdirSync(this.path(), { recursive: true });
    if (this.read(".gitignore")?.toString() !== "*\n") {
      // Git does not follow a link to an ignore file.
      if (attempt(() => lstatSync(this.path(".gitignore")).isSymbolicLink()))
        this.remove(".gitignore");
      // Appending never leaves the file empty for a moment, as rewriting it would.
      const lines = this.read(".gitignore")?.toString().split("\n") ?? [];
      const rule = lines.length === 0 ? "*\n" : lines.at(-2) === "*" ? "" : "\n*\n";
      if (rule && !this.append(".gitignore", rule)) throw new Error("not ignored");
      // Git may run as another user, as it does in a container.
      chmodSync(this.path(".gitignore"), 0o644);
    }
    this.#ready = true;
  }
}
