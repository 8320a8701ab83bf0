// How fast the checks' output passes through the gate, and in how much memory.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { figure, median, spread, table, verdict } from "../rig/figures.js";
import { CONFIG, setUpGate, VERIFY } from "../rig/gate.js";
import { emptyFolder } from "../rig/place.js";
import { Repo } from "../rig/repo.js";
import { inTurn, peakMegabytes, sample, TALLY, weighed } from "../rig/sample.js";

const LINE_BYTES = [2, 10, 80, 1000];
const FILE_MB = 8;
const TOTAL_MB = 400;
const LEAST_MB_PER_SECOND = 200;
const MOST_MB = 150;
/** More than the gate says by itself. */
const OWN_BYTES = 2000;

const SHAPES = [
  { title: "A lone check", names: ["one"], prefix: "" },
  { title: "A parallel group of two", names: ["one", "two"], prefix: "one | " },
];

/** The pipe's status is that of its reader, so a failure is told as a word that spoils the count. */
const COUNTED = '{ { "$@" 2>&1 || echo failed >&3; } | wc -c; } 3>&1';

function flood(repo, { names, prefix }, lineBytes) {
  const run = `${TALLY}; cat${` "$HOME/lines-${lineBytes}"`.repeat(TOTAL_MB / FILE_MB / names.length)}`;
  // The gate repeats a command when it starts it, so a long one is kept in a script.
  repo.write("flood.sh", run);
  const checks = names.map((name) => ({ name, run: "sh flood.sh" }));
  const step = checks.length > 1 ? { name: "group", parallel: checks } : checks[0];
  repo.write(CONFIG, { steps: [step] });
  const expected = ((TOTAL_MB * 1e6) / lineBytes) * (lineBytes + prefix.length);
  const verify = weighed(repo.place, [VERIFY, "--fresh", "--if-busy", "run"]);
  return {
    label: `output in lines of ${lineBytes} bytes from ${names}`,
    argv: ["sh", "-c", COUNTED, "sh", ...verify],
    cwd: repo.dir,
    checks: names.length,
    accepts: (bytes) => Number(bytes) >= expected && Number(bytes) < expected + OWN_BYTES,
  };
}

function setUp(place) {
  const repo = new Repo(place, "output");
  emptyFolder(repo.dir);
  repo.git("init", "--quiet", "--initial-branch", "main");
  repo.write("package.json", { name: "output", private: true });
  repo.write(".gitignore", "node_modules\n");
  setUpGate(repo, [{ name: "test", run: TALLY }]);
  repo.commit("Set up");
  for (const bytes of LINE_BYTES) {
    const lines = Buffer.alloc(FILE_MB * 1e6, `${"x".repeat(bytes - 1)}\n`);
    writeFileSync(join(place.home, `lines-${bytes}`), lines);
  }
  return repo;
}

export function measure(place, { runs = 3 }) {
  const repo = setUp(place);
  const cases = SHAPES.flatMap((shape) =>
    LINE_BYTES.map((bytes) => ({ shape, bytes, speeds: [], peaks: [] })),
  );
  for (let round = 0; round < runs; round++) {
    console.error(`Output: round ${round + 1} of ${runs}`);
    for (const { shape, bytes, speeds, peaks } of inTurn(cases, round)) {
      speeds.push((TOTAL_MB * 1000) / sample(place, flood(repo, shape, bytes)));
      peaks.push(peakMegabytes(place));
    }
  }
  const rows = cases.map(({ shape, bytes, speeds, peaks }) => [
    shape.title,
    bytes,
    spread(speeds),
    verdict(LEAST_MB_PER_SECOND, median(speeds) >= LEAST_MB_PER_SECOND),
    figure(Math.max(...peaks)),
    verdict(MOST_MB, Math.max(...peaks) < MOST_MB),
  ]);
  const head = ["Output of", "Bytes in a line", "MB/s", "Target", "Peak memory, MB", "Target"];
  return `### Output, ${TOTAL_MB} MB\n\n${table(head, rows)}`;
}
