// The gate's memory when a runner reports very many tests.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { figure, table, verdict } from "../rig/figures.js";
import { setUpGate, VERIFY } from "../rig/gate.js";
import { emptyFolder } from "../rig/place.js";
import { Repo } from "../rig/repo.js";
import { sample, TALLY } from "../rig/sample.js";

const FILES = 20;
const TESTS = 100_000;
const MOST_MB = 150;

const TEST_FILE = `const test = require("node:test");
for (let i = 0; i < ${TESTS / FILES}; i++)
  test("case " + i, () => { if (process.env.OUTCOME === "failed") throw new Error("wrong " + i); });
`;

/** `time` would give the peak of the largest process, which is the runner. */
const WEIGH = `process.on("exit", () =>
  require("node:fs").writeFileSync(process.env.PEAK, String(process.resourceUsage().maxRSS)));
`;

function setUp(place) {
  const repo = new Repo(place, "results");
  emptyFolder(repo.dir);
  repo.git("init", "--quiet", "--initial-branch", "main");
  repo.write("package.json", { name: "results", private: true });
  repo.write(".gitignore", "node_modules\n");
  repo.write("weigh.cjs", WEIGH);
  for (let i = 0; i < FILES; i++) repo.write(`${i}.test.js`, TEST_FILE);
  setUpGate(repo, { steps: [{ name: "test", run: `${TALLY}; node --test --test-reporter=tap` }] });
  repo.commit("Set up");
  return repo;
}

function peakOf(repo, outcome) {
  const { home, env } = repo.place;
  const peak = join(home, "peak-of-gate");
  const gate = [
    "node",
    "--require",
    "./weigh.cjs",
    VERIFY,
    "--fresh",
    "--if-busy",
    "run",
    "--json",
  ];
  sample(repo.place, {
    label: `${TESTS} tests that ${outcome}`,
    argv: ["sh", "-c", '"$@" 2>/dev/null || true', "sh", ...gate],
    cwd: repo.dir,
    env: { ...env, OUTCOME: outcome, PEAK: peak },
    checks: 1,
    accepts: (json) => JSON.parse(json).checks[0].tests[outcome] === TESTS,
  });
  return (Number(readFileSync(peak, "utf8")) * 1024) / 1e6;
}

export function measure(place) {
  const repo = setUp(place);
  const rows = ["passed", "failed"].map((outcome) => {
    const peak = peakOf(repo, outcome);
    return [`All ${outcome}`, figure(peak), verdict(MOST_MB, peak < MOST_MB)];
  });
  return `### Results of 100,000 tests\n\n${table(["Tests", "Peak memory, MB", "Target"], rows)}`;
}
