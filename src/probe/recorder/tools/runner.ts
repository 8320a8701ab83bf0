// What the adapters of runners have in common.
import fs from "node:fs";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { attempt } from "../../../util/errors.js";
import { around, atExit, type Foreign, guard } from "../intercept.js";
import { blind, handOver, quietly, ran } from "../log.js";

const { existsSync, readFileSync, writeFileSync } = fs;

export const SHARDED = "it runs a share of its files that depends on all the others";
export const ONLY_RELATED = "it picks its files by what changed";

export function textOf(path: string): string {
  return attempt(() => quietly(() => readFileSync(path, "utf8"))) ?? "";
}

export function majorOf(home: string): number {
  const version = attempt(() => JSON.parse(textOf(join(home, "package.json"))).version);
  return Number.parseInt(version, 10);
}

/** An adapter leans on a tool's inner workings, so any other major version makes the run blind. */
export function isTested(name: string, home: string, majors: readonly number[]): boolean {
  const major = majorOf(home);
  if (!majors.includes(major)) blind(`it runs ${name} ${major}`);
  return majors.includes(major);
}

const notesOf = (tool: string, pid: number): string => join(handOver("").folder, `${pid}.${tool}`);

/** Makes a file by which this process's workers know it, and in which they may leave notes. */
export function announce(tool: string): string {
  const notes = notesOf(tool, process.pid);
  quietly(() => writeFileSync(notes, ""));
  return notes;
}

/** That file, if this is a thread or a child of such a process. */
export function runnerAbove(tool: string): string | undefined {
  const notes = notesOf(tool, isMainThread ? process.ppid : process.pid);
  return quietly(() => existsSync(notes)) ? notes : undefined;
}

/** `begin` is called with each call of an asynchronous method, and what it returns once that has settled. */
export function throughout(
  owner: Foreign,
  name: string,
  begin: (args: Foreign[]) => () => void,
): void {
  around(owner, name, async (call, args) => {
    const end = begin(args);
    try {
      return await call();
    } finally {
      guard(end);
    }
  });
}

/** Files get their verdicts last, since a failure that is no file's would not come again without them. */
export function judgeAtExit(verdicts: (hasFailed: boolean) => [string, boolean][]): void {
  atExit((hasFailed) => {
    const all = verdicts(hasFailed);
    const isUnexplained = hasFailed && all.every(([, passed]) => passed);
    for (const [file, passed] of all) ran(file, passed && !isUnexplained);
  });
}
