// What only a listing of the whole index tells.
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

interface Listing {
  /** The state of the index that was listed. */
  state: string;
  hasMarks: boolean;
  hasStore: boolean;
}

/** Listing a large index takes long, so what the last listing showed is kept. */
const listings = new WeakMap<Repository, Listing>();

/** Git replaces the index with a new file whenever it changes it. */
function indexState({ gitDir }: Repository): string {
  const stat = statSync(join(gitDir, "index"), { bigint: true, throwIfNoEntry: false });
  return [stat?.ino, stat?.size, stat?.mtimeNs, stat?.ctimeNs].join();
}

function knownListing(repo: Repository): Listing | undefined {
  const known = listings.get(repo);
  return known && known.state === indexState(repo) ? known : undefined;
}

async function list(repo: Repository): Promise<Listing> {
  const state = indexState(repo);
  const text = (await gitBytes(repo.root, ["ls-files", "-v", "-z"])).toString("latin1");
  const listing = {
    state,
    hasMarks: /(^|\0)[hsS] /.test(text),
    hasStore: /\.verify[/\0]/i.test(text),
  };
  listings.set(repo, listing);
  return listing;
}

/** Whether the index, as it is now, is known to have nothing of any `.verify` folder. */
export function isKnownToLackStore(repo: Repository): boolean {
  return knownListing(repo)?.hasStore === false;
}

/** Paths marked `assume-unchanged` or `skip-worktree`, whose edits `git status` does not show. */
export async function hiddenPaths(repo: Repository): Promise<Hidden[]> {
  if (!(knownListing(repo) ?? (await list(repo))).hasMarks) return [];
  return (await rawRecords(repo.root, ["ls-files", "-v", "-z", "--stage"])).flatMap((line) => {
    const [, mark, mode = "", id = "", raw = ""] =
      /^([hsS]) (\d+) (\w+) 0\t(.*)$/s.exec(line) ?? [];
    return mark ? [{ raw, mode, id, sparse: mark !== "h" }] : [];
  });
}
