// Repositories under real hook managers, set up as docs/hook-managers.md says.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { gatedRepo } from "./gate.js";
import { needProgram } from "./needs.js";
import { TEST } from "./push.js";
import { installTools } from "./tools.js";

const doc = readFileSync(new URL("../../docs/hook-managers.md", import.meta.url), "utf8");
const blocks = [...doc.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, text]) => text);
export const [LEFTHOOK, SCRIPT, REMOTE, LOCAL] = blocks;

export function recipeOf(manager) {
  return manager === "lefthook"
    ? { "lefthook.yml": LEFTHOOK, ".lefthook/pre-push/verify-gate.sh": SCRIPT }
    : { ".pre-commit-config.yaml": LOCAL };
}

/** A good repository with the manager's hook installed, and an empty `remote`. */
export async function managedRepo(context, manager, recipe = recipeOf(manager)) {
  if (manager === "pre-commit") needProgram(context, manager);
  const files = { "src/needed.js": "", "README.md": "# Hi\n", ...recipe };
  const repo = gatedRepo([TEST], { files });
  repo.env.PATH = `${await installTools()}${delimiter}${repo.env.PATH}`;
  repo.env.PREK_HOME = join(repo.outside, "prek");
  repo.env.PRE_COMMIT_HOME = join(repo.outside, "pre-commit");
  repo.remote = repo.addRemote();
  const args = manager === "lefthook" ? [] : ["--hook-type", "pre-push"];
  const { code, text } = await repo.spawn(manager, ["install", ...args]).done;
  expect(code, text).toBe(0);
  return repo;
}

/** Expects the check to run once and fail, and the remote to stay as it is. */
export async function refused(repo, ...args) {
  const before = repo.remote.git("for-each-ref");
  repo.ran();
  const { code, text } = await repo.push("origin", ...args);
  expect({ code, ran: repo.ran() }, text).toEqual({ code: 1, ran: ["test"] });
  expect(text).toContain("is refused");
  expect(repo.remote.git("for-each-ref")).toBe(before);
}

/** Expects the push to pass with no check started, and returns what it printed. */
export async function passesAtOnce(repo, ...args) {
  repo.ran();
  const { code, text } = await repo.push("origin", ...args);
  expect({ code, ran: repo.ran() }, text).toEqual({ code: 0, ran: [] });
  return text;
}
