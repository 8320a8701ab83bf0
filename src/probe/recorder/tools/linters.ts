// Linters and typecheckers. The gate takes `beside` back if they write.
import { relative } from "node:path";
import { isDirect } from "../children.js";
import { orders, projectRoot, searchMode, tell, workFor } from "../log.js";
import { atExit } from "./runner.js";

/** The same in every checkout. The arguments are a digest, since a shell may have put anything there. */
function nameOfCall(tool: string): string {
  const { createHash } = require("node:crypto");
  const [script = "", ...args] = process.argv.slice(1);
  const places = [process.cwd(), script].map((it) => relative(projectRoot(), it));
  const text = JSON.stringify([places, process.execArgv, args]);
  return `${tool} ${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
}

/** `mayWrite`: an option with which it writes on another day, even if it does not now. */
function adaptReader(tool: string, mayWrite: RegExp): void {
  searchMode("folders");
  if (process.argv.some((it) => mayWrite.test(it))) return;
  if (!isDirect()) {
    workFor({ beside: true });
    return;
  }
  const name = nameOfCall(tool);
  if (orders().calls.includes(name)) {
    tell({ is: "call", name, state: "skipped" });
    require("node:fs").writeSync(2, `verify: ${tool} passed before, on all that it reads.\n`);
    process.exit(0);
  }
  workFor({ beside: name });
  tell({ is: "call", name, state: "begun" });
  atExit((hasFailed) => hasFailed || tell({ is: "call", name, state: "passed" }));
}

export const linter = (tool: string) => (): void => adaptReader(tool, /^--fix(=|$)/);
export const typechecker = (tool: string) => (): void => adaptReader(tool, /^--?(b|build)$/i);
