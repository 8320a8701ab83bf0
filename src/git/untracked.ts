import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { textIn } from "../system/files.js";
import { decodePath, rawRecords } from "./content.js";
import { git, gitBytes, ifObjectLacks, records } from "./git.js";
import type { Repository } from "./repository.js";

/**
 * The untracked paths, as `rawRecords` gives them. Git takes a `.gitignore` that a sparse checkout
 * leaves out from the index, and some versions end if its blob is missing. Without an index they
 * go by the rules on disk, as the other versions do.
 */
export function untrackedPaths(dir: string, pathspecs: readonly string[] = []): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--", ...pathspecs];
  return rawRecords(dir, args).catch(
    ifObjectLacks(async () => {
      const noIndex = { GIT_INDEX_FILE: join(tmpdir(), randomUUID()) };
      const [all, tracked] = await Promise.all([
        gitBytes(dir, args, undefined, noIndex),
        rawRecords(dir, ["ls-files", "-z"]).then((raws) => new Set(raws)),
      ]);
      return records(all.toString("latin1")).filter((raw) => !tracked.has(raw.replace(/\/$/, "")));
    }),
  );
}

/**
 * All that is in a working tree and not in its index, whatever git ignores. A folder with no
 * tracked file is one entry, which ends with a slash; it may be empty.
 */
export async function untrackedEntries(root: string): Promise<string[]> {
  // On a disk that ignores case, this also shows a file that the index spells otherwise.
  const args = ["-c", "core.ignoreCase=false", "ls-files", "-z", "--others", "--directory"];
  return (await rawRecords(root, args)).map(decodePath);
}

/** The ignored files, and the folders that hold nothing else, without their last slash. */
export async function ignoredEntries(root: string): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  return records(await git(root, args)).map((path) => path.replace(/\/$/, ""));
}

/** The tracked files that a rule of this clone's own names. Tools that go by git's rules pass over them. */
export async function locallyExcluded({
  root,
  commonDir,
}: Pick<Repository, "root" | "commonDir">): Promise<string[]> {
  const rules = join(commonDir, "info", "exclude");
  if (!hasIgnoreRule(rules)) return [];
  return records(
    await git(root, ["ls-files", "-z", "--cached", "--ignored", `--exclude-from=${rules}`]),
  );
}

export function hasIgnoreRule(file: string): boolean {
  return /^[^#\s]/m.test(textIn(file) ?? "");
}

/** Those of the paths that git ignores and does not track. */
export async function ignoredAmong(dir: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const input = paths.map((path) => `./${path}\0`).join("");
  // Status 1 means that none is.
  const output = await git(dir, ["check-ignore", "-z", "--stdin"], input).catch(() => "");
  return records(output).map((path) => path.slice(2));
}
