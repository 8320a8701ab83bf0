// Tools that pass a file because it is as it was, although what it imports or a plugin may have changed.
import fs from "node:fs";
import { basename, join } from "node:path";
import { around, onModule } from "../intercept.js";
import { handOver, uniqueName } from "../log.js";

const LOCATION = "--cache-location";
const FAR_AHEAD = new Date(2 ** 42);

/** Also inside xo, standard and `next lint`. It still stores each result, so its next run agrees. */
function lintEveryFile(): void {
  onModule(/\/node_modules\/eslint\/lib\/cli-engine\/lint-result-cache\.js$/, ({ prototype }) =>
    around(prototype, "getCachedLintResults", () => null),
  );
}

/** Told to use none, the tool would delete the user's. */
function useEmptyCache(): void {
  const { argv } = process;
  for (let at = argv.length - 1; at > 1; at--)
    if (argv[at]?.split("=")[0] === LOCATION) argv.splice(at, argv[at] === LOCATION ? 2 : 1);
  argv.splice(2, 0, `${LOCATION}=${join(handOver("").folder, `${uniqueName()}.cache`)}`);
}

/**
 * `tsc -b` passes over a project unless its own files are new. Where the config seems new, it reads
 * all that the project imports, and still checks only what has changed.
 */
function openEveryProject(): void {
  around(fs, "statSync", (call, [path]) => {
    const stats = call();
    if (stats && `${path}`.endsWith(".json")) stats.mtime = FAR_AHEAD;
    return stats;
  });
}

/** `script` is the process's, and `name` that of its package. */
export function distrustCaches(name: string, script: string): void {
  const args = process.argv.slice(2);
  lintEveryFile();
  if (/^(prettier|stylelint)$/.test(name) && args.includes("--cache")) useEmptyCache();
  if (/tsp?c\b/.test(basename(script)) && /^--?(b|build)$/i.test(args[0] ?? "")) openEveryProject();
}
