// A clone of commander.js for each tool, with the same commands as its checks.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setUpGate } from "../rig/gate.js";
import { installLocked } from "../rig/install.js";
import { installManager, MANAGERS } from "../rig/managers.js";
import { remove } from "../rig/place.js";
import { Repo } from "../rig/repo.js";
import { TALLY } from "../rig/sample.js";

export const COMMIT = "ba6d13ddb4243e5913367734f8c159089ffe7834";
const GITHUB = "https://github.com/tj/commander.js.git";
const DONE = ".git/cloned";

export const STEPS = Object.entries({
  format: "npm run check:format",
  lint: "npm run check:lint",
  typecheck: "npm run check:type",
  test: "node --test",
}).map(([name, command]) => ({ name, run: `${TALLY}; ${command}` }));

function clone(repo, source) {
  remove(repo.dir);
  const from = source && existsSync(source) ? resolve(source) : (source ?? GITHUB);
  execFileSync("git", ["clone", "--quiet", "--no-local", "--no-checkout", "--", from, repo.dir]);
  repo.write(DONE, "");
}

export function commanderWith(place, tool, { commander, unfiltered }) {
  const repo = new Repo(place, `commander-${tool}`);
  if (!existsSync(repo.path(DONE))) clone(repo, commander);
  repo.reset(COMMIT);
  installLocked(repo.dir);
  if (tool in MANAGERS) {
    MANAGERS[tool].configure(repo, STEPS, !unfiltered);
    installManager(repo, tool);
  } else {
    // As init would mark it: a formatter of the whole tree may read prose.
    setUpGate(
      repo,
      STEPS.map((step) => (step.name === "format" ? { ...step, docs: true } : step)),
    );
    repo.run("node_modules/.bin/prettier", "--write", "*.json", ".claude/*.json");
  }
  repo.commit("Set up");
  repo.publish();
  return repo;
}
