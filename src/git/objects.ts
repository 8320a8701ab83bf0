import { git, tryGit } from "./git.js";

export interface Tip {
  commit: string;
  tree: string;
}

/** What each id stands for once tags are peeled: a commit, something else, or nothing we have. */
export async function peelAll(
  root: string,
  ids: readonly string[],
): Promise<Map<string, Tip | "other" | "missing">> {
  const questions = ids.map((id) => `${id}^{}\n${id}^{tree}\n`).join("");
  const lines = (await git(root, ["cat-file", "--batch-check"], questions)).split("\n");
  return new Map(
    ids.map((id, at) => {
      const [, commit = "", type] = /^(.*?) (\w+)(?: \d+)?$/.exec(`${lines[2 * at]}`) ?? [];
      const [tree = ""] = `${lines[2 * at + 1]}`.split(" ");
      return [id, type === "commit" ? { commit, tree } : type === "missing" ? type : "other"];
    }),
  );
}

export async function hasPath(root: string, commit: string, path: string): Promise<boolean> {
  return (await tryGit(root, ["cat-file", "-e", `${commit}:${path}`])) !== undefined;
}

export async function everHadPath(root: string, path: string): Promise<boolean> {
  return Boolean(await tryGit(root, ["rev-list", "--all", "-1", "--", `:(literal)${path}`]));
}

/** Whether a remote-tracking branch has the commit. */
export async function isPublished(root: string, commit: string): Promise<boolean> {
  const args = ["for-each-ref", "--count=1", "--contains", commit, "refs/remotes"];
  return Boolean(await tryGit(root, args));
}
