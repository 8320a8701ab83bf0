import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { GitError, git, gitBytes, records } from "./git.js";

/** Read-only access to the content being verified: the working tree, or a commit. */
export interface Files {
  /** The repository's top folder. */
  root: string;
  /** The commit, or undefined for the working tree. */
  commit: string | undefined;
  /** The folder that paths are relative to, itself relative to `root`. Empty for `root`. */
  folder: string;
  /** Every file below the folder that git would commit. The working tree's may be deleted ones. */
  list(): Promise<readonly string[]>;
  /** The text of a file, without a byte order mark; undefined if there is none. `..` works. */
  read(path: string): Promise<string | undefined>;
}

export function openFiles(root: string, commit?: string, folder = ""): Files {
  let listing: Promise<string[]> | undefined;
  return {
    root,
    commit,
    folder,
    list: () => {
      listing ??= listFiles(root, commit, folder);
      return listing;
    },
    read: async (path) => {
      const full = posix.join(folder, path);
      const bytes = await (commit ? readBlob(root, commit, full) : readPlain(join(root, full)));
      return bytes && new TextDecoder().decode(bytes);
    },
  };
}

async function listFiles(root: string, commit: string | undefined, dir: string): Promise<string[]> {
  const args = commit
    ? ["ls-tree", "-r", "-z", "--name-only", `${commit}:${dir}`]
    : ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  return [...new Set(records(await git(commit ? root : join(root, dir), args)))];
}

async function readPlain(path: string): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR" || code === "EISDIR") return undefined;
    throw error;
  }
}

async function readBlob(root: string, commit: string, path: string): Promise<Buffer | undefined> {
  if (path.startsWith("../") || path.includes("\n")) return undefined;
  const args = ["cat-file", "--batch", "--follow-symlinks"];
  const output = await gitBytes(root, args, `${commit}:${path}\n`);
  const headerEnd = output.indexOf("\n");
  if (headerEnd < 0) throw new GitError(args, 0, "no answer");
  const isBlob = /^[0-9a-f]+ blob \d+$/.test(output.toString("latin1", 0, headerEnd));
  return isBlob ? output.subarray(headerEnd + 1, -1) : undefined;
}
