import { once } from "node:events";
import type { Files } from "./files.js";
import { GitError, spawnGit } from "./git.js";

export interface Search {
  /** A POSIX extended expression, matched without regard to case. */
  pattern: string;
  pathspecs: readonly string[];
  /** Which files: a commit, or flags such as `--untracked` and `--cached`. By default, those of `files`. */
  source?: readonly string[];
  /** Lines up to this long arrive whole. */
  longest?: number;
}

/** Each of these overrules a user's setting or attribute that would change what is printed. */
const FLAGS = [
  ...["--null", "--text", "--extended-regexp", "--ignore-case", "--full-name", "-H"],
  ...["--no-color", "--no-line-number", "--no-column", "--no-heading", "--no-break"],
  ...["--no-textconv", "--no-recurse-submodules"],
];

const FAILURE = /^(error|fatal):|could not open dir/m;
const LONGEST_PIECE = 8192;
/** Longer than a path in a program, so that no cut hides one. */
const OVERLAP = 512;

/**
 * Calls `onLine` for each matching line, a file's lines one after another. A very long line comes
 * in pieces that overlap, so memory stays bounded. Rejects if git could not search everything.
 */
export async function grep(
  files: Files,
  search: Search,
  onLine: (path: string, line: string) => void,
): Promise<void> {
  const { pattern, source = [files.commit ?? "--untracked"] } = search;
  const args = ["grep", ...FLAGS, "-e", pattern, ...source, "--"];
  const child = spawnGit(files.root, [...args, ...search.pathspecs]);
  child.stdin.end();
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (!FAILURE.test(stderr)) stderr = stderr.slice(-OVERLAP) + text;
    // The search is void, and an old git would try a fetch for each further blob that it lacks.
    if (FAILURE.test(stderr)) child.kill();
  });
  const prefix = files.commit ? files.commit.length + 1 : 0;
  const longest = search.longest ?? LONGEST_PIECE;
  const parse = lineParser(longest, (path, line) => onLine(path.slice(prefix), line));
  child.stdout.setEncoding("utf8").on("data", parse);
  const [status] = await once(child, "close");
  // Status 1 is "no match". A file that git cannot read changes no status, and is only named.
  if ((status !== 0 && status !== 1) || FAILURE.test(stderr)) {
    throw new GitError(args, status, stderr.trim());
  }
}

/** Parses `path NUL line LF` records. A path may hold a LF, and a line may hold a NUL. */
function lineParser(
  longest: number,
  onLine: (path: string, line: string) => void,
): (text: string) => void {
  let path: string | undefined;
  let rest = "";
  return (text) => {
    rest += text;
    for (;;) {
      const end = rest.indexOf(path === undefined ? "\0" : "\n");
      if (path !== undefined && (end < 0 ? rest.length : end) > longest) {
        onLine(path, rest.slice(0, longest));
        rest = rest.slice(longest - OVERLAP);
        continue;
      }
      if (end < 0) return;
      const field = rest.slice(0, end);
      rest = rest.slice(end + 1);
      if (path !== undefined) onLine(path, field);
      path = path === undefined ? field : undefined;
    }
  };
}
