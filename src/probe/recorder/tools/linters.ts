// Linters, typecheckers and native formatters. The gate takes `beside` back if they write.
import fs, { writeSync } from "node:fs";
import { dirname, relative } from "node:path";
import { attempt } from "../../../util/errors.js";
import { lintEveryFile } from "../../node/caches.js";
import { isDirect, onChild } from "../children.js";
import { makeFolder } from "../files.js";
import { around, atExit, before, onModule } from "../intercept.js";
import { now, orders, projectRoot, quietly, searchMode, tell, workFor } from "../log.js";
import { coverAddon } from "../modules.js";
import { copiesForChildren } from "../variables.js";
import { watchResolver } from "./resolver.js";
import { isTested } from "./runner.js";

/** The same in every checkout. The arguments are a digest, since a shell may have put anything there. */
function nameOfCall(tool: string): string {
  const { createHash } = require("node:crypto");
  const [script = "", ...args] = process.argv.slice(1);
  const places = [process.cwd(), script].map((it) => relative(projectRoot(), it));
  const text = JSON.stringify([places, process.execArgv, args]);
  return `${tool} ${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
}

const hasOption = (option: RegExp): boolean => process.argv.some((it) => option.test(it));

/** `mayWrite`: it would write on another day, even if it does not now. */
function adaptReader(tool: string, mayWrite: boolean): void {
  searchMode("folders");
  if (mayWrite) return;
  if (!isDirect()) {
    workFor({ beside: true });
    return;
  }
  const name = nameOfCall(tool);
  if (orders().calls.includes(name)) {
    tell({ is: "call", name, state: "skipped" });
    writeSync(2, `verify: ${tool} passed before, on all that it reads.\n`);
    process.exit(0);
  }
  workFor({ beside: true, call: name });
  tell({ is: "call", name, state: "begun" });
  atExit((hasFailed) => hasFailed || tell({ is: "call", name, state: "passed" }));
}

export function adaptLinter(tool: string): void {
  watchResolver();
  adaptReader(tool, hasOption(/^--(fix|write|apply)\b/));
}

/** No probe reaches it inside xo, standard or `next lint`, or in its own threads. */
export function adaptEmbeddedEslint(): void {
  onModule(/\/node_modules\/eslint\/lib\/cli-engine\/lint-result-cache\.js$/, lintEveryFile);
}

export function adaptTypechecker(tool: string): void {
  // Its search asks where each folder lies, its own output's too.
  around(fs.realpathSync, "native", (call, [path]) => {
    const isFolder = attempt(() => quietly(() => fs.statSync(path).isDirectory()));
    return isFolder ? quietly(call) : call();
  });
  // Where its first try to write fails, it makes the folder.
  before(fs, "openSync", ([path, flags]) => flags === "w" && makeFolder(dirname(`${path}`), true));
  adaptReader(tool, hasOption(/^--?(b|build)$/i));
}

/** Its script only starts the native program, after asking which C library there is. */
export function adaptBiome(): void {
  copiesForChildren();
  onChild((child) => (child.isCovered ||= child.argv.at(-1) === "ldd --version"));
  adaptLinter("biome");
}

export function adaptOxc(name: "oxlint" | "oxfmt", home: string): void {
  if (name === "oxlint") adaptLinter(name);
  else adaptReader(name, !hasOption(/^--(check|list-different)$/));
  if (!isTested(name, home, [0, 1])) return;
  coverAddon(new RegExp(`[\\\\/]${name}\\.[\\w-]+\\.node$`));
  const [node = "", script = "", ...args] = process.argv;
  tell({ is: "native", name, node, script, args, cwd: process.cwd(), at: now() });
}
