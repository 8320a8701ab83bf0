// A pass in the working tree counts for a push only where nothing here could have made the difference.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { carriedMatcher } from "../changes/carried.js";
import type { Changeset } from "../changes/changeset.js";
import { checkFolders, projectFolderMatcher } from "../changes/project-folders.js";
import { checkoutDifferences } from "../git/checkout-differences.js";
import { GitError, git } from "../git/git.js";
import { nestedWorktrees } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import { specialEntries, submodulePaths, unfilledModule } from "../git/submodules.js";
import { locallyExcluded } from "../git/untracked.js";
import { quote } from "../shell/quote.js";
import { pathFrom } from "../system/paths.js";
import { poetryVenvs } from "../tools/python/environments.js";
import { messageOf } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import type { Doubt } from "./doubt.js";
import {
  embeddedDoubt,
  excludedDoubt,
  findStrays,
  ignoredDoubt,
  type StrayRules,
  type Strays,
} from "./strays.js";

const CODE = "js cjs mjs jsx ts cts mts tsx vue svelte py rs go rb sh".split(" ");
const ONLY_MATCHES = ["-oh", "--no-color", "--no-line-number", "--no-column"];

/** All the ways found in which the working tree, with this content, is not a fresh clone of it. */
export async function findDoubts(changeset: Changeset, snapshot: Snapshot): Promise<Doubt[]> {
  try {
    return await search(changeset, snapshot);
  } catch (error) {
    const problem = `the working tree could not be examined (${messageOf(error).split("\n")[0]})`;
    return [{ path: "", problem, fix: "Run the checks in a fresh clone" }];
  }
}

async function search(changeset: Changeset, { edits, absent }: Snapshot): Promise<Doubt[]> {
  const { project } = changeset;
  const { root } = project.repo;
  const [hidden] = absent;
  if (hidden !== undefined) {
    const problem = `the working tree is sparse and lacks ${formatList([hidden])}`;
    return [{ path: hidden, problem, fix: "See the failure with: git sparse-checkout disable" }];
  }
  const unfilled = await unfilledModule(project.repo);
  if (unfilled) {
    const problem = `the submodule ${formatList([unfilled])} is empty in the working tree`;
    return [{ path: unfilled, problem, fix: "git submodule update --init --recursive" }];
  }
  const files = edits.filter(({ to }) => to && !to.startsWith("160000")).map(({ path }) => path);
  const known = new Set([...files, ...nestedWorktrees(project.repo)]);
  const isCarried = carriedMatcher(project);
  const rules: StrayRules = {
    root,
    isAccountedFor: (path) => known.has(path) || isCarried(path),
    isProjectFolder: projectFolderMatcher(project),
  };
  const found: Strays = { doubts: [], nodeInstalls: new Set(), venvs: [], byproducts: [] };
  const unlike = await examineRepository(rules, "", found);
  const [excluded, mentioned, installs] = await Promise.all([
    locallyExcluded(project.repo),
    mentionedByproducts(root, found),
    installDoubts(changeset, found),
  ]);
  const strays =
    found.doubts.length > 0
      ? await (await import("./unlocked.js")).weighIgnoredLockfile(project, found.doubts)
      : [];
  return [
    ...strays,
    ...excluded.slice(0, 1).map(excludedDoubt),
    ...mentioned,
    ...unlike,
    ...installs,
  ];
}

/** Adds the strays of the repository in `folder` and of its submodules, and returns other doubts. */
async function examineRepository(
  rules: StrayRules,
  folder: string,
  found: Strays,
): Promise<Doubt[]> {
  const top = join(rules.root, folder);
  const [doubts, { gitlinks }, registered] = await Promise.all([
    conversionDoubts(top, folder),
    specialEntries(top),
    submodulePaths(top),
    findStrays(rules, folder, found),
  ]);
  for (const { path } of gitlinks.filter((it) => existsSync(join(top, it.path, ".git")))) {
    const inner = posix.join(folder, path);
    if (registered.has(path)) doubts.push(...(await examineRepository(rules, inner, found)));
    else doubts.push(embeddedDoubt(inner));
  }
  return doubts;
}

async function conversionDoubts(top: string, folder: string): Promise<Doubt[]> {
  const { lineEnds, pointers, filtered, modes } = await checkoutDifferences(top);
  const doubts = (paths: string[], problem: string, fix: (path: string) => string): Doubt[] =>
    paths.map((inner) => {
      const path = posix.join(folder, inner);
      return { path, problem: `${formatList([path])} ${problem}`, fix: fix(quote(path)) };
    });
  const anew = (path: string): string =>
    `Have git write it anew (commit it first), and run the checks on that: rm ${path} && git checkout ${path}`;
  return [
    ...doubts(
      modes,
      "is executable here but not in git",
      (it) => `git add --chmod=+x ${it} && git commit`,
    ),
    ...doubts(lineEnds, "has other line ends here than in a checkout", anew),
    ...doubts(pointers, "is only a Git LFS pointer here", () => "git lfs pull"),
    ...doubts(filtered, "goes through a filter when it is checked out", anew),
  ];
}

/** A log or a report that the code names may be what a check reads. */
async function mentionedByproducts(root: string, { byproducts }: Strays): Promise<Doubt[]> {
  const named = byproducts.filter(([, name]) => name.split("/").length <= 2);
  if (named.length === 0) return [];
  const grep = ["grep", "--untracked", "-IF", "-f", "-", ...ONLY_MATCHES];
  const patterns = named.map(([, name]) => `${name}\n`).join("");
  const code = CODE.map((it) => `*.${it}`);
  const found = await git(root, [...grep, "--", ...code], patterns).catch((error) => {
    // Status 1 is "no match".
    if (error instanceof GitError && error.status === 1) return "";
    throw error;
  });
  const mentioned = new Set(found.split("\n"));
  return named.filter(([, name]) => mentioned.has(name)).map(([path]) => ignoredDoubt(path));
}

async function installDoubts(
  changeset: Changeset,
  { nodeInstalls, venvs }: Strays,
): Promise<Doubt[]> {
  const { root } = changeset.project.repo;
  const used = checkFolders(changeset.project);
  const [{ nodeInstallDoubts }, { pythonInstallDoubts }, { findUndeclared }] = await Promise.all([
    import("./node-install.js"),
    import("./python-install.js"),
    import("./undeclared.js"),
  ]);
  const homeOf = (venv: string): string => pathFrom("", posix.dirname(venv));
  const python = [...new Set([...used, ...venvs.map(homeOf)])].flatMap((folder) => {
    const own = venvs.filter((venv) => homeOf(venv) === folder).map((venv) => join(root, venv));
    const active = process.env.VIRTUAL_ENV;
    const others = active ? [active] : poetryVenvs(join(root, folder));
    return pythonInstallDoubts(changeset, folder, own.length > 0 ? own : others);
  });
  const [node, undeclared] = await Promise.all([
    nodeInstallDoubts(changeset, used, nodeInstalls),
    findUndeclared(changeset),
  ]);
  return [...node, ...python, ...undeclared.map(({ doubt }) => doubt)];
}
