// The only code that writes with git. It writes to private checkouts, never to the user's clone.

import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { quote } from "../shell/quote.js";
import { readObject } from "./cat.js";
import { lfsPointers } from "./checkout-differences.js";
import type { Difference } from "./content.js";
import { git, gitBytes, records } from "./git.js";
import { specialEntries, submodulePaths } from "./submodules.js";
import { locallyExcluded, untrackedEntries } from "./untracked.js";

/** A repository of the user's: the clone, or one of its submodules. */
export interface SourceRepository {
  /** Its working tree, which a submodule of another branch lacks. */
  root: string;
  /** The git folder that has its objects. */
  commonDir: string;
}

export type Setting = [key: string, value: string];

/** Settings that decide what a checkout's files hold, and those by which tools know a remote. */
const COPIED =
  /^(filter\.|lfs\.storage$|remote\..*\.(url|fetch)$|core\.(autocrlf|eol|symlinks|excludesfile)$)/;

/** Git LFS takes what the clone has, and leaves a pointer where it would have to download. */
const lfsOffline = ({ commonDir }: SourceRepository): Setting[] => [
  ["lfs.storage", join(commonDir, "lfs")],
  ["lfs.url", "none://"],
  ["lfs.skipDownloadErrors", "true"],
];

function adapted([key, value]: Setting, { root, commonDir }: SourceRepository): Setting {
  if (key === "lfs.storage") return [key, resolve(commonDir, value)];
  // People skip the filter to save downloads, and a checkout makes none.
  if (key.startsWith("filter.lfs.")) return [key, value.replace(/ --skip\b/, "")];
  // A user's name may be a token too, and so may a query.
  if (key.endsWith(".url")) return [key, value.replace(/(?<=:\/\/)[^/]*@|\?.*/gs, "")];
  if (!/^filter\..*\.(clean|smudge|process)$/.test(key) || !value) return [key, value];
  // A filter finds its keys and settings in the user's repository, so none of them is copied.
  const enter = `unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd ${quote(root)} || exit`;
  return [key, `${enter.replaceAll("%", "%%")}; ${value}`];
}

function inGitDir({ commonDir }: SourceRepository, ...args: string[]): Promise<string> {
  return git(commonDir, ["--git-dir=.", ...args]);
}

/** The settings that a checkout takes from its source, at any level. They hold no credentials. */
export async function inheritedSettings(source: SourceRepository): Promise<Setting[]> {
  return records(await inGitDir(source, "config", "--list", "-z"))
    .map((entry) => entry.split(/\n(.*)/s))
    .filter(([key = ""]) => COPIED.test(key))
    .map(([key = "", value = "true"]) => adapted([key, value], source));
}

/** No hook runs, and no maintenance is left going in the background. */
const QUIETLY = ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false"].flatMap(
  (setting) => ["-c", setting],
);

/**
 * Makes `dir` a clone that borrows the objects of the source, with its refs as they are now. This
 * is `git clone --shared`, which itself stops sharing when the source is shallow.
 */
export async function cloneShared(source: SourceRepository, dir: string): Promise<void> {
  const own = (...parts: string[]): string => join(dir, ".git", ...parts);
  if (!existsSync(own())) {
    mkdirSync(dir, { recursive: true });
    const format = `--object-format=${await inGitDir(source, "rev-parse", "--show-object-format")}`;
    await git(dir, ["-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", format]);
    mkdirSync(own("info"), { recursive: true });
    writeFileSync(own("objects", "info", "alternates"), `${join(source.commonDir, "objects")}\n`);
    // Its paths are longer than the user's, and git on Windows stops at 260 characters.
    const longPaths: Setting = ["core.longpaths", "true"];
    for (const setting of [longPaths, ...lfsOffline(source), ...(await inheritedSettings(source))])
      await git(dir, ["config", "--add", "--", ...setting]);
  }
  const exclude = join("info", "exclude");
  const unwanted = existsSync(source.root) && (await locallyExcluded(source)).length > 0 && exclude;
  for (const file of ["shallow", exclude, join("info", "attributes")]) {
    const theirs = join(source.commonDir, file);
    if (file !== unwanted && existsSync(theirs)) copyFileSync(theirs, own(file));
    else rmSync(own(file), { force: true });
  }
  // Builds read tags for their version, and linters compare with remote branches.
  const kinds = ["refs/heads", "refs/remotes", "refs/tags"];
  const refs = ["--git-dir=.", "for-each-ref", "--format=%(objectname) %(refname)", ...kinds];
  rmSync(own("refs"), { recursive: true, force: true });
  mkdirSync(own("refs"));
  writeFileSync(own("packed-refs"), await gitBytes(source.commonDir, refs));
}

/** Makes the commit the HEAD and the index of `dir`, and touches no file. */
export async function setHead(dir: string, commit: string): Promise<void> {
  await git(dir, [...QUIETLY, "update-ref", "--no-deref", "HEAD", commit]);
  await git(dir, [...QUIETLY, "read-tree", commit]);
}

/** Lists the new files in the index, without their content, and drops those that are gone. */
export async function trackAll(dir: string): Promise<void> {
  await git(dir, [...QUIETLY, "add", "--all", "--intent-to-add"]);
}

/** Writes each path as it was before the change. One whose blob git lacks stays as it is. */
export async function restorePaths(dir: string, changes: readonly Difference[]): Promise<void> {
  const known: Difference[] = [];
  for (const change of changes) {
    const [mode = "", id = ""] = change.from?.split(" ") ?? [];
    if (mode.startsWith("100") && (await readObject(dir, id))) known.push(change);
  }
  if (known.length === 0) return;
  const entries = known.map(({ from, path }) => `${from}\t${path}\0`).join("");
  await git(dir, ["update-index", "-z", "--index-info"], entries);
  const paths = known.map(({ path }) => path);
  await writeFromIndex(dir, paths);
}

function asInput(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}

async function writeFromIndex(dir: string, paths: readonly string[]): Promise<void> {
  await git(dir, ["checkout-index", "--force", "-u", "-z", "--stdin"], asInput(paths));
}

/** The commit's files that a partial clone has not fetched. */
export async function unfetchedPaths(source: SourceRepository, commit: string): Promise<string[]> {
  const settings = await inGitDir(source, "config", "--local", "--list");
  if (!/^(remote\..*\.promisor=true|extensions\.partialclone=.*)$/m.test(settings)) return [];
  const objects = ["rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk"];
  const missing = new Set((await inGitDir(source, ...objects, commit)).match(/(?<=^\?)\w+/gm));
  if (missing.size === 0) return [];
  return records(await inGitDir(source, "ls-tree", "-r", "-z", commit)).flatMap((entry) => {
    const [, id = "", path = ""] = /^\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return missing.has(id) ? path : [];
  });
}

export interface CheckoutRequest {
  source: SourceRepository;
  commit: string;
  /** Files to leave out, as a sparse checkout does. */
  omitted: readonly string[];
  /** Finds a submodule in the user's clone, by its path from the root. */
  findModule(path: string): Promise<SourceRepository | undefined>;
  /** Whether an untracked file or folder stays, by its absolute path. */
  keeps(path: string): boolean;
}

/** Paths are from the checkout's root, and reach into its submodules. */
interface CheckedOut {
  /** The submodules that stay empty because the user's clone has not fetched them. */
  emptyModules: string[];
  links: string[];
}

/** Leaves exactly the commit's files in `dir`, and what the request keeps. */
export async function checkOut(request: CheckoutRequest, dir: string): Promise<CheckedOut> {
  const { source, commit, omitted, findModule, keeps } = request;
  await cloneShared(source, dir);
  // The clone may have fetched their content since, and git rewrites no file that looks unchanged.
  for (const path of await lfsPointers(dir)) rmSync(join(dir, path));
  if (omitted.length > 0) await checkOutWithout(omitted, commit, dir);
  else {
    const options = ["--quiet", "--force", "--detach", "--no-recurse-submodules"];
    await git(dir, [...QUIETLY, "checkout", ...options, commit]);
  }
  const [{ gitlinks, symlinks }, registered] = await Promise.all([
    specialEntries(dir),
    submodulePaths(dir),
    clean(dir, keeps),
  ]);
  const found: CheckedOut = { emptyModules: [], links: symlinks };
  for (const { path, commit } of gitlinks.filter((it) => registered.has(it.path))) {
    const module = await findModule(path);
    if (!module) {
      found.emptyModules.push(path);
      continue;
    }
    const fromRoot = (below: string): string => `${path}/${below}`;
    const { emptyModules, links } = await checkOut(
      { source: module, commit, omitted: [], keeps, findModule: (it) => findModule(fromRoot(it)) },
      join(dir, path),
    );
    found.emptyModules.push(...emptyModules.map(fromRoot));
    found.links.push(...links.map(fromRoot));
  }
  return found;
}

async function checkOutWithout(
  omitted: readonly string[],
  commit: string,
  dir: string,
): Promise<void> {
  await setHead(dir, commit);
  await git(dir, ["update-index", "--skip-worktree", "-z", "--stdin"], asInput(omitted));
  const left = new Set(omitted);
  const wanted = records(await git(dir, ["ls-files", "-z"])).filter((path) => !left.has(path));
  await writeFromIndex(dir, wanted);
}

async function clean(dir: string, keeps: (path: string) => boolean): Promise<void> {
  const entries = (await untrackedEntries(dir)).map((entry) => entry.replace(/\/$/, ""));
  const kept = entries.filter((path) => keeps(join(dir, path)));
  if (kept.length === entries.length) return;
  const patterns = kept.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  await git(dir, ["clean", "-ffdxq", ...patterns]);
}
