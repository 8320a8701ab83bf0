// What a check would find at a path: in a folder on disk, or in a fresh clone of some content.
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { type Content, decodePath, rawRecords } from "../git/content.js";
import { STORE_NAME } from "../store/store.js";
import { namesIn } from "../system/files.js";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import { isSetting } from "./settings.js";

export const ABSENT = "absent";
export const FOLDER = "folder";
const FILE = "file";
/** In a listing, these tell nothing about the project. */
const UNLISTED = new Set([".git", STORE_NAME, "node_modules", "__pycache__", ".DS_Store"]);

export function split(path: string): [folder: string, name: string] {
  const at = path.lastIndexOf("/");
  return [path.slice(0, Math.max(at, 0)), path.slice(at + 1)];
}

export const below = (folder: string, name: string): string =>
  folder ? `${folder}/${name}` : name;

/** The names, without an extension, whose import could lead to this one. */
export function stemsOf(name: string): string[] {
  return [name, name.replace(/\.\w+$/, ""), name.replace(/\.d\.\w+$/, "")];
}

function hashOf(path: string): string {
  const hash = createHash("sha256");
  const [fd, buffer] = [openSync(path, "r"), Buffer.allocUnsafe(1 << 16)];
  try {
    for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer))
      hash.update(buffer.subarray(0, size));
  } finally {
    closeSync(fd);
  }
  return hash.digest("hex").slice(0, 32);
}

/** Every file of some content, with git's mode and id. */
export class Listing {
  #folders: Map<string, Set<string>> | undefined;
  #settings: string[] | undefined;

  private constructor(readonly entries: ReadonlyMap<string, string>) {}

  static async of(root: string, { tree, edits }: Content): Promise<Listing> {
    const entries = new Map<string, string>();
    for (const record of await rawRecords(root, ["ls-tree", "-r", "-z", tree])) {
      const tab = record.indexOf("\t");
      entries.set(decodePath(record.slice(tab + 1)), record.slice(0, tab).replace(/ \w+/, ""));
    }
    for (const { path, to } of edits) {
      if (to) entries.set(path, to);
      else entries.delete(path);
    }
    return new Listing(entries);
  }

  /** Undefined if it is no folder. */
  namesIn(folder: string): ReadonlySet<string> | undefined {
    this.#folders ??= this.#index();
    return this.#folders.get(folder);
  }

  /** The file itself, or all below the folder. */
  filesAt(path: string): string[] {
    const names = this.namesIn(path);
    return names ? [...names].flatMap((name) => this.filesAt(below(path, name))) : [path];
  }

  get settings(): string[] {
    this.#settings ??= [...this.entries.keys()].filter(isSetting).sort();
    return this.#settings;
  }

  #index(): Map<string, Set<string>> {
    const folders = new Map([["", new Set<string>()]]);
    const add = (path: string): void => {
      const [folder, name] = split(path);
      if (!folders.has(folder)) {
        folders.set(folder, new Set());
        add(folder);
      }
      folders.get(folder)?.add(name);
    };
    for (const path of this.entries.keys()) add(path);
    return folders;
  }
}

/** Paths are from the root, or absolute if they are outside it. Each answer is a short text. */
export class View {
  readonly #names = new Map<string, string[]>();
  readonly #stems = new Map<string, Map<string, string[]>>();

  /** With `carried` it is a fresh clone, which has of the files that git lacks only these. */
  constructor(
    readonly root: string,
    readonly listing: Listing,
    readonly carried?: (path: string) => boolean,
  ) {}

  read(path: string): string {
    const kind = this.listing.entries.get(path) ?? this.stat(path);
    if (kind !== FILE) return kind;
    const full = resolve(this.root, path);
    const stat = attempt(() => lstatSync(full));
    if (stat?.isSymbolicLink()) return `link ${attempt(() => readlinkSync(full))}`;
    // Reading a named pipe would block for ever.
    const hash = stat?.isFile() && attempt(() => hashOf(full));
    return hash ? `${hash}${Number(stat?.mode) & 0o100 ? " executable" : ""}` : "unreadable";
  }

  stat(path: string): string {
    if (this.listing.entries.has(path)) return this.#isModule(path) ? FOLDER : FILE;
    if (this.listing.namesIn(path)) return FOLDER;
    if (!this.#isOnDisk(path)) return ABSENT;
    const stat = attempt(() => lstatSync(resolve(this.root, path), { throwIfNoEntry: false }));
    return stat ? (stat.isDirectory() ? FOLDER : FILE) : ABSENT;
  }

  list(path: string): string {
    return digest([this.stat(path), this.#namesIn(path)]).slice(0, 16);
  }

  resolve(path: string): string {
    const [folder, stem] = split(path);
    const beside = this.#byStem(folder).get(stem) ?? [];
    if (!beside.includes(stem)) return beside.join("/");
    const inside = ["index", "package.json"].flatMap((it) => this.#byStem(path).get(it) ?? []);
    return [...beside, ...inside].join("/");
  }

  /** Those of the stems that something in the folder answers to. */
  found(folder: string, stems: readonly string[]): string {
    const present = this.#byStem(folder);
    return stems.filter((stem) => present.has(stem)).join("/");
  }

  /** Only of the content: a file that git ignores is no tool's to check. */
  search(path: string): string {
    return [...(this.listing.namesIn(path) ?? [])].join("/");
  }

  ignoredIn(folder: string): string[] {
    const content = this.listing.namesIn(folder);
    return this.#namesIn(folder).flatMap((name) => (content?.has(name) ? [] : below(folder, name)));
  }

  #byStem(folder: string): Map<string, string[]> {
    const known = this.#stems.get(folder);
    if (known) return known;
    const names = new Map<string, string[]>();
    for (const name of this.#namesIn(folder))
      for (const stem of new Set(stemsOf(name)))
        names.set(stem, [...(names.get(stem) ?? []), name]);
    this.#stems.set(folder, names);
    return names;
  }

  #namesIn(path: string): string[] {
    const known = this.#names.get(path);
    if (known) return known;
    const found = namesIn(resolve(this.root, path)).filter((it) => this.#isOnDisk(below(path, it)));
    const all = new Set([...(this.listing.namesIn(path) ?? []), ...found]);
    const names = [...all].filter((name) => !UNLISTED.has(name)).sort();
    this.#names.set(path, names);
    return names;
  }

  #isOnDisk(path: string): boolean {
    return !this.carried || isAbsolute(path) || this.carried(path);
  }

  #isModule(path: string): boolean {
    return this.listing.entries.get(path)?.startsWith("160000") === true;
  }
}
