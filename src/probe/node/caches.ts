// Tools that pass a file because it is as it was, although what it imports or a plugin may have changed.
import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { attempt } from "../../util/errors.js";
import { REPORT_FOLDER } from "../entry.js";
import { type Foreign, wrap } from "./patch.js";

const LOCATION = "--cache-location";
const FAR_AHEAD = new Date(2 ** 42);

/** Given ESLint's `LintResultCache`. It still stores each result, so a run by hand then agrees. */
export function lintEveryFile({ prototype }: Foreign): void {
  wrap(prototype, "getCachedLintResults", () => null);
}

function scratchFolder(): string {
  const given = process.env[REPORT_FOLDER];
  if (given) return given;
  // Not at the top, where every process of a check would load it.
  const { tmpdir } = require("node:os");
  const folder = fs.mkdtempSync(join(tmpdir(), "verify-gate-report-"));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** With no cache the tool would delete the user's, so it gets an empty one. */
function useEmptyCache(): void {
  const { argv, pid } = process;
  for (let at = argv.length - 1; at > 1; at--)
    if (argv[at]?.split("=")[0] === LOCATION) argv.splice(at, argv[at] === LOCATION ? 2 : 1);
  argv.splice(2, 0, `${LOCATION}=${join(scratchFolder(), `${pid}.cache`)}`);
}

export function useNoCache(): void {
  process.argv.splice(2, 0, "--no-cache");
}

/**
 * `tsc -b` skips a project unless its own files are new. Where the config seems new, it reads all
 * that the project imports, and an incremental one still checks only what has changed. The native tsc
 * needs no help.
 */
function openEveryProject(): void {
  wrap(fs, "statSync", (stat, args) => {
    const stats = stat(...args);
    if (stats && `${args[0]}`.endsWith(".json")) stats.mtime = FAR_AHEAD;
    return stats;
  });
}

/** This process is a command of the package `name`, which lies in `home`. */
export function bypassCache(name: string, home: string): void {
  const args = process.argv.slice(2);
  if (name === "eslint") {
    const path = join(home, "lib/cli-engine/lint-result-cache.js");
    // By then ESLint has loaded itself, through its compile cache.
    process.nextTick(() => attempt(() => lintEveryFile(createRequire(path)(path))));
  } else if (name === "prettier" && args.includes("--experimental-cli")) useNoCache();
  else if (name === "stylelint" || (/^(prettier|knip)$/.test(name) && args.includes("--cache")))
    useEmptyCache();
  else if (/^(typescript|vue-tsc)$/.test(name) && /^--?(b|build)$/i.test(args[0] ?? ""))
    openEveryProject();
}
