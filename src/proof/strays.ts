// Sorts all that is in a working tree and would not be in a commit of it.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { untrackedEntries } from "../git/untracked.js";
import { isSetting } from "../observe/settings.js";
import { quote } from "../shell/quote.js";
import { pathFrom, upwards } from "../system/paths.js";
import { attempt } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import type { Doubt } from "./doubt.js";
import * as kinds from "./kinds.js";

/** Enough to name the one that a failure is about. */
const MOST_IN_A_FOLDER = 100;

export interface Strays {
  doubts: Doubt[];
  /** The folders that have a `node_modules` or Yarn's own install. */
  nodeInstalls: Set<string>;
  venvs: string[];
  /** Logs, reports and editors' files, each by its path from the root and from its project's folder. */
  byproducts: [path: string, name: string][];
}

export interface StrayRules {
  root: string;
  /** Whether a file is content, or a private checkout gets it too, or it is another worktree. */
  isAccountedFor(path: string): boolean;
  isProjectFolder(folder: string): boolean;
}

export function ignoredDoubt(path: string): Doubt {
  return {
    path,
    // Tools read these natively, or the recorder takes them for installed.
    isStray: !isSetting(path) && !path.includes("node_modules"),
    problem: `git ignores ${formatList([path])}`,
    fix: `If it is source, commit it: git add -f ${quote(path)}. If a build makes it, add that build as a step with "prepare": true. If it belongs to this machine, list it in "push.carry"`,
  };
}

export function excludedDoubt(path: string): Doubt {
  return {
    path,
    isStray: true,
    problem: `.git/info/exclude hides ${formatList([path])} from tools, though it is committed`,
    fix: "Remove that rule, and run the checks again",
  };
}

export function embeddedDoubt(path: string): Doubt {
  return {
    path,
    problem: `${formatList([path])} is a repository of its own, which a clone does not get`,
    fix: "Commit its files, or make it a submodule with git submodule add",
  };
}

function emptyDoubt(path: string): Doubt {
  return {
    path,
    isStray: true,
    problem: `git does not carry the empty folder ${formatList([path])}`,
    fix: `Commit a file in it: touch ${quote(`${path}/.gitkeep`)} && git add -f ${quote(`${path}/.gitkeep`)}`,
  };
}

/** `folder` is the root, or a submodule in it. */
export async function findStrays(rules: StrayRules, folder: string, found: Strays): Promise<void> {
  const { root, isAccountedFor, isProjectFolder } = rules;
  let [top, limit] = ["", 0];
  const namesOf = (path: string): string[] =>
    upwards(posix.dirname(path))
      .filter(isProjectFolder)
      .map((above) => pathFrom(above, path));

  /** Returns whether the entry is reason enough for the folder that holds it to be there. */
  function visit(path: string, isFolder: boolean): boolean {
    const full = join(root, path);
    if (isAccountedFor(path) || found.doubts.length >= limit) return true;
    if (kinds.isDebris(path)) return path.includes(".egg-info/");
    if (kinds.isNodeModules(full) || kinds.isYarnInstall(full)) {
      found.nodeInstalls.add(pathFrom("", posix.dirname(path).replace(/(^|\/)\.yarn$/, "")));
      return true;
    }
    if (kinds.isVenv(full)) return found.venvs.push(path) > 0;
    const names = namesOf(path);
    if (names.some((name) => kinds.TOOL_CACHES.has(name))) return true;
    if (isFolder) return visitFolder(path, names);
    const name = names.find(kinds.isByproduct);
    if (name) found.byproducts.push([path, name]);
    // A build's own manifest and packages matter only to the files beside them, which are strays too.
    else if (
      path !== top &&
      (path.endsWith("/package.json") || path.includes("/node_modules/")) &&
      !top.includes("node_modules")
    )
      found.doubts.push({ ...ignoredDoubt(path), isStray: true });
    else found.doubts.push(ignoredDoubt(path));
    return true;
  }

  function visitFolder(path: string, names: string[]): boolean {
    const full = join(root, path);
    if (kinds.isTaggedCache(full) || kinds.isCargoTarget(full)) return true;
    if (existsSync(join(full, ".git"))) return found.doubts.push(embeddedDoubt(path)) > 0;
    const entries = attempt(() => readdirSync(full, { withFileTypes: true })) ?? [];
    const reasons = entries.map((it) => visit(`${path}/${it.name}`, it.isDirectory()));
    if (reasons.includes(true) || names.some(kinds.isByproductFolder)) return true;
    // What holds only bytecode is left of a deleted package, which Python still imports.
    return posix.basename(path) !== "__pycache__" && found.doubts.push(emptyDoubt(path)) > 0;
  }

  for (const entry of await untrackedEntries(join(root, folder))) {
    top = posix.join(folder, entry).replace(/\/$/, "");
    limit = found.doubts.length + MOST_IN_A_FOLDER;
    visit(top, attempt(() => lstatSync(join(root, top)).isDirectory()) ?? false);
  }
}
