import { statSync } from "node:fs";
import { join } from "node:path";
import { rawRecords } from "./content.js";
import { gitBytes } from "./git.js";
import type { Repository } from "./repository.js";

export interface Hidden {
  raw: string;
  mode: string;
  id: string;
  sparse: boolean;
}

/** For each repository, the state of its index when that last had no such path. */
const plainIndexes = new WeakMap<Repository, string>();

/** Git replaces the index with a new file whenever it changes it. */
function indexState({ gitDir }: Repository): string {
  const stat = statSync(join(gitDir, "index"), { bigint: true, throwIfNoEntry: false });
  return [stat?.ino, stat?.size, stat?.mtimeNs, stat?.ctimeNs].join();
}

/** Paths marked `assume-unchanged` or `skip-worktree`, whose edits `git status` does not show. */
export async function hiddenPaths(repo: Repository): Promise<Hidden[]> {
  const state = indexState(repo);
  if (plainIndexes.get(repo) === state) return [];
  const marks = (await gitBytes(repo.root, ["ls-files", "-v", "-z"])).toString("latin1");
  if (!/(^|\0)[hsS] /.test(marks)) {
    plainIndexes.set(repo, state);
    return [];
  }
  return (await rawRecords(repo.root, ["ls-files", "-v", "-z", "--stage"])).flatMap((line) => {
    const [, mark, mode = "", id = "", raw = ""] =
      /^([hsS]) (\d+) (\w+) 0\t(.*)$/s.exec(line) ?? [];
    return mark ? [{ raw, mode, id, sparse: mark !== "h" }] : [];
  });
}
