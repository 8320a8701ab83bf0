import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "./files.js";
import { git, gitBytes, records } from "./git.js";

/** What a search of the content needs to know, and `git grep` does not tell. */
export interface Reach {
  /** Symbolic links, which grep passes over, each with its target. */
  links: [path: string, target: string][];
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

async function storedLinks(root: string, entries: string[]): Promise<Reach["links"]> {
  const found = entries.map((entry) => LINK.exec(entry)).filter((match) => match !== null);
  if (found.length === 0) return [];
  const ids = found.map((match) => `${match[1]}\n`).join("");
  const output = await gitBytes(root, ["cat-file", "--batch=%(objectsize)"], ids);
  let at = 0;
  return found.map(([, , path = ""]) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start));
    if (Number.isNaN(size)) throw new Error(`the link ${path} could not be read`);
    at = start + size + 1;
    return [path, output.toString("utf8", start, start + size)];
  });
}

/** The links among untracked (`?`) and modified (`C`) files, which the index does not describe. */
function newLinks(root: string, entries: string[]): Reach["links"] {
  const links: Reach["links"] = [];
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
