import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Action, FileEdit } from "../agent/clients/client.js";
import { gitPath, isInside } from "../folders.js";
import { openFiles } from "../git/files.js";
import { attempt } from "../store/store.js";
import { pathJudge, type Rulebook } from "./rulebook.js";
import { builtIn, NO_OBJECTION, type Ruling, strictest } from "./rules.js";

export interface Finding extends Ruling {
  /** Relative to the root. Absent where it is the command itself that is judged. */
  path?: string;
}

/** Parsing takes about a millisecond for each thousand characters. */
export const LONGEST_COMMAND = 1_000_000;

/** With links resolved, as far as the path exists. */
function realPath(path: string): string {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  return join(realPath(dirname(path)), basename(path));
}

/** The names of a file in the repository: the one given, and the one that a link leads to. */
export function namesOf(root: string, path: string): string[] {
  const own = join(realPath(dirname(path)), basename(path));
  const inside = [own, realPath(path), path].filter((it) => isInside(root, it));
  return [...new Set(inside.map((it) => gitPath(root, it)))];
}

/** What policy says about each thing that a tool call would do. The stricter rulebook holds. */
export async function judgeAction(
  { command, dir = ".", edits = [] }: Action,
  root: string,
  cwd: string,
  books: readonly Rulebook[],
): Promise<Finding[]> {
  if (command && command.length > LONGEST_COMMAND) {
    const reason = `The command has over ${LONGEST_COMMAND} characters, and none of it was judged. Split it up.`;
    return [builtIn("deny", "too long to judge", reason)];
  }
  const { rulings, writes } = command
    ? (await import("./commands.js")).judgeCommand(command, resolve(cwd, dir), books)
    : { rulings: [], writes: [] };
  const ofCommand = strictest(rulings.filter((ruling) => ruling !== NO_OBJECTION)) ?? NO_OBJECTION;
  const findings: Finding[] = command ? [ofCommand] : [];
  const judges = books.map(pathJudge);
  for (const edit of [...edits, ...writes.map((path): FileEdit => ({ path }))]) {
    for (const path of namesOf(root, resolve(cwd, edit.path))) {
      const isManifest = basename(path) === "package.json";
      const after = isManifest
        ? edit.preview?.((await openFiles(root).read(path)) ?? "")
        : undefined;
      const ruling = strictest(judges.map((judge) => judge({ path, after }))) ?? NO_OBJECTION;
      findings.push({ ...ruling, path });
    }
  }
  return findings;
}
