import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { readObject } from "./cat.js";
import type { Files } from "./files.js";
import { git, records } from "./git.js";

export type Link = [path: string, target: string];

/** What a search of the content needs to know, and `git grep` does not tell. */
export interface Reach {
  /** Symbolic links, which grep passes over, each with its target. */
  links: Link[];
  /** The `source` arguments with which greps, between them, reach every file. */
  sources: string[][];
}

const LINK = /^(?:\S )?120000 (?:blob )?([0-9a-f]+)[^\t]*\t(.*)$/s;

export async function reachOf({ root, commit }: Files): Promise<Reach> {
  if (commit) {
    const entries = records(await git(root, ["ls-tree", "-r", "-z", commit]));
    return { links: await storedLinks(root, entries), sources: [[commit]] };
  }
  const list = ["ls-files", "-z", "--cached", "--exclude-standard"];
  const [listing, ignored] = await Promise.all([
    git(root, [...list, "-t", "--stage", "--others", "--modified"]),
    git(root, [...list, "--ignored"]),
  ]);
  const entries = records(listing);
  const sources = [["--untracked", "--exclude-standard"]];
  // `--untracked` walks the folders, so it misses a tracked file that an ignore rule matches, and
  // one that a sparse checkout leaves out.
  if (ignored) sources.push([]);
  if (entries.some((entry) => entry.startsWith("S "))) sources.push(["--cached"]);
  return { links: [...(await storedLinks(root, entries)), ...newLinks(root, entries)], sources };
}

function storedLinks(root: string, entries: string[]): Promise<Link[]> {
  const found = entries.map((entry) => LINK.exec(entry)).filter((match) => match !== null);
  return Promise.all(found.map(([, id = "", path = ""]) => storedLink(root, path, id)));
}

export async function storedLink(root: string, path: string, id: string): Promise<Link> {
  const object = await readObject(root, id);
  if (!object) throw new Error(`the link ${path} could not be read`);
  return [path, object.bytes.toString()];
}

/** The links among untracked (`?`) and modified (`C`) files, which the index does not describe. */
function newLinks(root: string, entries: string[]): Link[] {
  const links: Link[] = [];
  for (const entry of entries) {
    if (entry[0] !== "?" && entry[0] !== "C") continue;
    const path = entry.slice(entry[0] === "?" ? 2 : entry.indexOf("\t") + 1);
    const full = join(root, path);
    if (lstatSync(full, { throwIfNoEntry: false })?.isSymbolicLink()) {
      links.push([path, readlinkSync(full)]);
    }
  }
  return links;
}
