// The test files that a trial has to run, where edits of tests can reach no others.
import { posix } from "node:path";
import { isTest } from "../../changes/vocabulary.js";
import type { Files } from "../../git/files.js";
import { grep } from "../../git/grep.js";
import type { TestChange } from "./test-changes.js";

/** These are imported by their folder's name. */
const INDEX = /^(__init__|index|mod)$/;
const MOST_SEARCHED = 100;

/** A base class or a shared suite runs as part of the files that import it. */
async function isImported(files: Files, paths: readonly string[]): Promise<boolean> {
  const stems = paths.map((path) => posix.parse(path).name);
  if (stems.length > MOST_SEARCHED || stems.some((it) => INDEX.test(it))) return true;
  const names = stems.map((it) => it.replace(/[^\w-]/g, ".")).join("|");
  const pattern = `(import|from|require).*[^a-z0-9_-](${names})([^a-z0-9_-]|$)`;
  const pathspecs = [...new Set(paths.map((path) => `*${posix.extname(path)}`))];
  let found = false;
  await grep(files, { pattern, pathspecs }, (path, line) => {
    // A test often has the name of the module that it tests.
    found ||=
      isTest(path.toLowerCase()) &&
      stems.some((it) => it !== posix.parse(path).name && line.includes(it));
  });
  return found;
}

/** Undefined stands for all of them. */
export async function affectedFiles(
  files: Files,
  edited: readonly TestChange[],
): Promise<string[] | undefined> {
  if (edited.some(({ old, spreads }) => spreads || !old?.tests.length)) return undefined;
  const paths = edited.map(({ path }) => path);
  const movedTo = edited.flatMap(({ pairs }) => pairs.flatMap(({ now }) => now?.path ?? []));
  return (await isImported(files, paths).catch(() => true)) ? undefined : [...paths, ...movedTo];
}
