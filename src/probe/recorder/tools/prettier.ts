// Prettier's command reads and judges one file after another.
import fs from "node:fs";
import { basename } from "node:path";
import { around, before, caller } from "../intercept.js";
import { divert, noteFor, quietly, realPath, takes } from "../log.js";
import { isTested, judgeAtExit, textOf } from "./runner.js";

const CHECKS = /^(-[cl]|--check|--list-different)$/;
const DOES_MORE = /^(-w|--(write|debug-.*|experimental-cli|stdin-filepath.*))$/;
/** With `insertPragma` an empty text is not formatted, and a file that passed has one of these. */
const PRAGMA = /@(format|prettier)\b/;

const isPrettier = (site: NodeJS.CallSite | undefined): boolean =>
  /\/node_modules\/prettier\/(index|internal\/[\w-]+)\.mjs$/.test(site?.getFileName() ?? "");

export function adaptPrettier(home: string): void {
  const args = process.argv.slice(2);
  if (!args.some((it) => CHECKS.test(it)) || args.some((it) => DOES_MORE.test(it))) return;
  if (!isTested("Prettier", home, [3])) return;
  const turns: { file: string; isNamed?: boolean }[] = [];
  let current: { path: string; file: string; isNamed?: boolean } | undefined;

  around(fs.promises, "readFile", (call, [path]) => {
    const site = caller();
    if (site?.getFunctionName() !== "formatFiles" || !isPrettier(site)) return call();
    current = { path, file: realPath(path) };
    // An empty text needs no parser, and passes.
    if (!takes(current.file)) {
      const text = textOf(path);
      return Promise.resolve(PRAGMA.test(text) ? text : "");
    }
    turns.push(current);
    noteFor({ file: current.file }, "read", path);
    return quietly(call);
  });
  divert((look, path) => {
    if (look === "list" && isPrettier(caller())) noteFor({}, "search", path);
    // For a name without an extension it reads the first line too. What a plugin reads is shared.
    else return path === current?.path && !basename(path).includes(".");
    return true;
  });
  for (const stream of [process.stdout, process.stderr])
    before(stream, "write", () => current && Object.assign(current, { isNamed: true }));
  // Only its output tells which files made it fail.
  const isTerse = args.some((it) => it.startsWith("--log-level"));
  judgeAtExit((hasFailed) =>
    turns.map((it) => [it.file, !hasFailed || !(isTerse || it.isNamed || it === current)]),
  );
}
