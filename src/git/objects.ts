import { git } from "./git.js";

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
      const [commit = "", type] = `${lines[2 * at]}`.split(" ");
      const [tree = ""] = `${lines[2 * at + 1]}`.split(" ");
      return [id, type === "commit" ? { commit, tree } : type === "missing" ? type : "other"];
    }),
  );
}
