import { randomBytes } from "node:crypto";
import {
  accessSync,
  constants,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

export const STORE_NAME = ".verify";

/** The store is a cache: whatever goes wrong with it must fail nothing. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A name that sorts by time and is unique among concurrent runs. */
export function timeName(): string {
  return `${new Date().toISOString().replace(/[-:.]/g, "")}-${randomBytes(3).toString("hex")}`;
}

/**
 * The `.verify` folder beside a config. Paths are relative to it, and no method throws. Its files
 * have no extension that a formatter knows, since some formatters ignore nested ignore files.
 */
export class Store {
  /** The folder that holds the store. */
  readonly home: string;
  #ready = false;

  constructor(home: string) {
    this.home = home;
  }

  path(...parts: string[]): string {
    return join(this.home, STORE_NAME, ...parts);
  }

  list(folder: string): string[] {
    return attempt(() => readdirSync(this.path(folder)).sort()) ?? [];
  }

  read(file: string): Buffer | undefined {
    // Reading a named pipe would block for ever.
    return attempt(() =>
      lstatSync(this.path(file)).isFile() ? readFileSync(this.path(file)) : undefined,
    );
  }

  /** True too if the folder does not exist yet but could be made. */
  isWritable(folder: string): boolean {
    const path = this.path(folder);
    const stat = attempt(() => lstatSync(path));
    if (!stat) return folder !== ".." && this.isWritable(folder === "." ? ".." : dirname(folder));
    return stat.isDirectory() && (attempt(() => accessSync(path, constants.W_OK) ?? true) ?? false);
  }

  /** Makes a folder, and before anything else the file by which git ignores the store. */
  makeFolder(folder: string): boolean {
    const made = attempt(() => {
      if (!this.#ready || !lstatSync(this.path(".gitignore"), { throwIfNoEntry: false })) {
        this.#create();
      }
      mkdirSync(this.path(folder), { recursive: true });
      return true;
    });
    return made ?? false;
  }

  /** Writes by atomic rename, so that a reader finds all of the file or none. */
  write(file: string, data: string | Uint8Array): boolean {
    if (!this.makeFolder(dirname(file))) return false;
    const draft = this.path(`${file}.${timeName()}.draft`);
    const written = attempt(() => {
      writeFileSync(draft, data);
      renameSync(draft, this.path(file));
      return true;
    });
    if (!written) attempt(() => rmSync(draft));
    return written ?? false;
  }

  remove(path: string): boolean {
    return (
      attempt(() => rmSync(this.path(path), { recursive: true, force: true }) ?? true) ?? false
    );
  }

  #create(): void {
    mkdirSync(this.path(), { recursive: true });
    // Pruning through a link would delete files that are not ours.
    if (!lstatSync(this.path()).isDirectory()) throw new Error("not a folder");
    if (this.read(".gitignore")?.toString() !== "*\n") {
      // Appending never leaves the file empty for a moment, as rewriting it would.
      const lines = this.read(".gitignore")?.toString().split("\n") ?? [];
      const rule = lines.length === 0 ? "*\n" : lines.at(-2) === "*" ? "" : "\n*\n";
      writeFileSync(this.path(".gitignore"), rule, { flag: "a" });
    }
    this.#ready = true;
  }
}
