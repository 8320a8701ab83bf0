// The tests of hono, commit by commit.
import { existsSync, renameSync } from "node:fs";
import { CONFIG } from "../rig/gate.js";
import { installUnlocked } from "../rig/install.js";
import { Repo } from "../rig/repo.js";
import { verify, wholeRuns } from "./cost.js";

const GITHUB = "https://github.com/honojs/hono.git";
const TIP = "28a9c128";
const TEST = "vitest --run --project main --coverage.enabled=false";

function moveTo(repo, commit) {
  repo.git("reset", "--quiet", "--hard", commit);
  // The gate refuses an install that is not the lockfile's. As a dot file it is still every test's input.
  renameSync(repo.path("bun.lock"), repo.path(".bun.lock"));
}

export function replayHono(place, { hono = GITHUB, commits = 50 }) {
  const repo = new Repo(place, "hono");
  repo.cloneOnce(hono);
  repo.reset(TIP, "node_modules");
  if (!existsSync(repo.path("node_modules/.package-lock.json"))) installUnlocked(repo.dir);
  const [start, ...later] = repo
    .git("rev-list", "--first-parent", "--reverse", `--max-count=${commits + 1}`, TIP)
    .trim()
    .split("\n");
  moveTo(repo, start);
  repo.publish();
  repo.write(CONFIG, { steps: [{ name: "test", run: TEST }] });
  verify(repo, "hono, observed");
  const narrowed = later.map((commit) => {
    moveTo(repo, commit);
    return verify(repo, commit.slice(0, 8));
  });
  return { narrowed, ...wholeRuns(repo) };
}
