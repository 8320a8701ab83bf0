// The only code that writes with git. It writes to private checkouts, never to the user's clone.
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, gitBytes, records, tryGit } from "./git.js";

/** Settings of the source that decide what a checkout's files hold, or where objects come from. */
const COPIED_SETTINGS = /^(filter\.|remote\.|lfs\.|core\.(autocrlf|eol|symlinks|excludesfile)\n)/;

/** What a partial clone needs in order to fetch the files that it lacks. */
const FETCH_SETTINGS = /^(url\.|http\.|credential\.|core\.sshcommand\n)/;

/** The settings that a checkout takes from the git folder `source`, each as key, newline, value. */
export async function inheritedSettings(source: string): Promise<string[]> {
  const all = records(await git(source, ["--git-dir=.", "config", "--local", "--list", "-z"]));
  const partial = all.some((setting) => /\.promisor\ntrue$/.test(setting));
  return all.filter((it) => COPIED_SETTINGS.test(it) || (partial && FETCH_SETTINGS.test(it)));
}

/** No hook runs, and no maintenance is left going in the background. */
const QUIETLY = ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false"].flatMap(
  (setting) => ["-c", setting],
);

/**
 * Makes `dir` a clone that borrows the objects of the git folder `source`, with its refs as they
 * are now. This is `git clone --shared`, which itself stops sharing when the source is shallow.
 */
async function share(source: string, dir: string): Promise<void> {
  const ask = (...args: string[]): Promise<string> => git(source, ["--git-dir=.", ...args]);
  const own = (...parts: string[]): string => join(dir, ".git", ...parts);
  if (!existsSync(own())) {
    mkdirSync(dir, { recursive: true });
    const format = `--object-format=${await ask("rev-parse", "--show-object-format")}`;
    await git(dir, ["-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", format]);
    mkdirSync(own("info"), { recursive: true });
    writeFileSync(own("objects", "info", "alternates"), `${join(source, "objects")}\n`);
    // Its paths are longer than the user's, and git on Windows stops at 260 characters.
    await git(dir, ["config", "core.longpaths", "true"]);
    await git(dir, ["config", "lfs.storage", join(source, "lfs")]);
    for (const setting of await inheritedSettings(source)) {
      const [, key = "", value = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(setting) ?? [];
      await git(dir, ["config", "--add", "--", key, value]);
    }
  }
  for (const file of ["shallow", join("info", "exclude"), join("info", "attributes")]) {
    if (existsSync(join(source, file))) copyFileSync(join(source, file), own(file));
    else rmSync(own(file), { force: true });
  }
  // Builds read tags for their version, and linters compare with remote branches.
  const kinds = ["refs/heads", "refs/remotes", "refs/tags"];
  const refs = ["--git-dir=.", "for-each-ref", "--format=%(objectname) %(refname)", ...kinds];
  writeFileSync(own("packed-refs"), await gitBytes(source, refs));
}

/** Finds the git folder of a submodule in the user's clone, by its path from the root. */
export type ModuleFinder = (path: string) => Promise<string | undefined>;

/**
 * Puts exactly the commit's files in `dir`, and leaves ignored ones. Returns the submodules that
 * stay empty because the user's clone has not fetched them.
 */
export async function checkOut(
  source: string,
  commit: string,
  dir: string,
  findModule: ModuleFinder,
): Promise<string[]> {
  await share(source, dir);
  const options = ["--quiet", "--force", "--detach", "--no-recurse-submodules"];
  await git(dir, [...QUIETLY, "checkout", ...options, commit]);
  await git(dir, ["clean", "-ffdq"]);
  if (!existsSync(join(dir, ".gitmodules"))) return [];
  const empty: string[] = [];
  for (const line of records(await git(dir, ["ls-files", "--stage", "-z"]))) {
    const [, id, path] = /^160000 (\w+) 0\t(.*)$/s.exec(line) ?? [];
    if (!id || !path) continue;
    const module = await findModule(path);
    const inner: ModuleFinder = (below) => findModule(`${path}/${below}`);
    if (module) empty.push(...(await checkOut(module, id, join(dir, path), inner)));
    else empty.push(path);
  }
  return empty;
}

export async function moduleDir(
  root: string,
  gitDir: string,
  path: string,
): Promise<string | undefined> {
  const here = join(root, path);
  if (existsSync(join(here, ".git"))) {
    return tryGit(here, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
  }
  // A submodule of another branch is kept under its name, which is nearly always its path.
  const kept = join(gitDir, "modules", path);
  return existsSync(join(kept, "objects")) ? kept : undefined;
}

/** Removes ignored files too, except those that the patterns name. */
export async function cleanIgnored(dir: string, kept: readonly string[]): Promise<void> {
  await git(dir, ["clean", "-ffdxq", ...kept.flatMap((pattern) => ["-e", pattern])]);
}

/** Those of the paths that git ignores and does not track. */
export async function ignoredAmong(dir: string, paths: readonly string[]): Promise<string[]> {
  const input = paths.map((path) => `./${path}\0`).join("");
  // Status 1 means that none is.
  const output = await git(dir, ["check-ignore", "-z", "--stdin"], input).catch(() => "");
  return records(output).map((path) => path.slice(2));
}
