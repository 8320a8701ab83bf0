import { GitError, gitBytes } from "./git.js";

/** The texts of objects, named by id or as `commit:path`, in one call. Undefined if no file's. */
export async function readBlobs(
  root: string,
  names: readonly string[],
): Promise<(string | undefined)[]> {
  const args = ["cat-file", "--batch", "--follow-symlinks"];
  // A line break would make two questions of one.
  const questions = names.map((name) => `${name.replaceAll("\n", " ")}\n`);
  const output = await gitBytes(root, args, questions.join(""));
  let at = 0;
  return names.map(() => {
    const start = output.indexOf("\n", at) + 1;
    if (start === 0) throw new GitError(args, 0, "no answer");
    const header = output.toString("latin1", at, start - 1);
    const [, type, size] = /^(?:[0-9a-f]+ )?(\w+) (\d+)$/.exec(header) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    return type === "blob" ? new TextDecoder().decode(output.subarray(start, at - 1)) : undefined;
  });
}
