import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "./files.js";
import { git, records } from "./git.js";

/** The symbolic links and submodules in these folders, which are relative to the root. */
export async function linksIn({ root, commit }: Files, folders: string[]): Promise<string[]> {
  const list = async (...args: string[]): Promise<string[]> =>
    records(await git(root, ["--literal-pathspecs", ...args, "--", ...folders]));
  if (commit) {
    const entries = await list("ls-tree", "-r", "-z", commit);
    return entries
      .filter((it) => !it.startsWith("100"))
      .map((it) => it.slice(it.indexOf("\t") + 1));
  }
  const paths = await list("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  return paths.filter(
    (path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile() === false,
  );
}
