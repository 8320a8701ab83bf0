// The `husky` command prints outside a clone, which would corrupt the output of `npm pack --json`.
import { existsSync } from "node:fs";
import install from "husky";

const problem = existsSync(".git") ? install() : "";
if (problem) console.error(`Hooks were not installed: ${problem}`);
