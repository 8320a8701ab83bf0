// The `husky` command prints outside a clone, which would corrupt the output of `npm pack --json`.
import { existsSync } from "node:fs";
import install from "husky";

// A hook manager may build this package during a push, where these name the user's repository.
for (const name of ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"]) delete process.env[name];

const problem = existsSync(".git") ? install() : "";
if (problem) console.error(`Hooks were not installed: ${problem}`);
