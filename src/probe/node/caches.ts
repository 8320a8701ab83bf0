// Tools that pass a file because it is as it was, although what it imports or a plugin may have changed.
import fs from "node:fs";
import { join } from "node:path";
import { REPORT_FOLDER } from "../entry.js";
import { type Foreign, wrap } from "./patch.js";

const LOCATION = "--cache-location";
const FAR_AHEAD = new Date(2 ** 42);

/** Given ESLint's `LintResultCache`. It still stores each result, so a run by hand then agrees. */
export function lintEveryFile({ prototype }: Foreign): void {
  wrap(prototype, "getCachedLintResults", () => null);
}

/** For Prettier and stylelint. With no cache they would delete the user's, so they get an empty one. */
export function useEmptyCache(): void {
  const { argv, env, pid } = process;
  if (argv.includes("--experimental-cli")) argv.push("--no-cache");
  if (!argv.includes("--cache")) return;
  for (let at = argv.length - 1; at > 1; at--)
    if (argv[at]?.split("=")[0] === LOCATION) argv.splice(at, argv[at] === LOCATION ? 2 : 1);
  argv.splice(2, 0, `${LOCATION}=${join(`${env[REPORT_FOLDER]}`, `${pid}.cache`)}`);
}

/**
 * `tsc -b` passes over a project unless its own files are new. Where the config seems new, it reads all
 * that the project imports, and an incremental one still checks only what has changed. The native tsc
 * needs no help.
 */
export function openEveryProject(): void {
  if (!/^--?(b|build)$/i.test(process.argv[2] ?? "")) return;
  wrap(fs, "statSync", (stat, args) => {
    const stats = stat(...args);
    if (stats && `${args[0]}`.endsWith(".json")) stats.mtime = FAR_AHEAD;
    return stats;
  });
}
