import { resolve } from "node:path";
import { git, tryGit } from "./git.js";

/** The folder in which git looks for this worktree's hooks. */
export async function hooksFolder(root: string): Promise<string> {
  return resolve(root, await git(root, ["rev-parse", "--git-path", "hooks"]));
}

/** The value that counts, with `~` expanded, and the level of config that it comes from. */
export async function pathSetting(
  root: string,
  key: string,
): Promise<{ scope: string; value: string } | undefined> {
  const answer = await tryGit(root, ["config", "-z", "--show-scope", "--type=path", "--get", key]);
  const [scope, value = ""] = answer?.split("\0") ?? [];
  return scope ? { scope, value } : undefined;
}

export function localSetting(root: string, key: string): Promise<string | undefined> {
  return tryGit(root, ["config", "--local", "--get", key]);
}

/** Sets a key in the clone's own config, or with no value removes it. */
export async function setLocalSetting(root: string, key: string, value?: string): Promise<void> {
  if (value !== undefined) await git(root, ["config", "--local", "--replace-all", key, value]);
  else if ((await localSetting(root, key)) !== undefined) {
    await git(root, ["config", "--local", "--unset-all", key]);
  }
}

/** Whether git would leave the file out of a commit: it is ignored, and not tracked already. */
export async function isIgnored(root: string, path: string): Promise<boolean> {
  return (await tryGit(root, ["check-ignore", "-q", "--", path])) !== undefined;
}
