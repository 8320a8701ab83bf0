// How fast the checks' output passes through the gate, and in how much memory.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { figure, spread, table, verdict } from "../rig/figures.js";
import { CONFIG, setUpGate, VERIFY } from "../rig/gate.js";
import { emptyFolder, remove } from "../rig/place.js";
import { Repo } from "../rig/repo.js";
import { inTurn, peakMegabytes, sample, TALLY, weighed } from "../rig/sample.js";

const LINE_BYTES = [2, 10, 80, 1000];
const FILE_MB = 8;
const TOTAL_MB = 400;
const MOST_MB = 150;
/** More than the gate says by itself. */
const OWN_BYTES = 2000;
const TEE_LOG = "tee.log";

const SHAPES = [
  { title: "A lone check", names: ["one"], prefix: "" },
  { title: "A parallel group of two", names: ["one", "two"], prefix: "one | " },
];

/** The pipe's status is that of its reader, so a failure is told as a word that spoils the count. */
const COUNTED = '{ { "$@" 2>&1 || echo failed >&3; } | wc -c; } 3>&1';

/** The gate repeats a command when it starts it, so a long one is kept in a script. */
function printing(repo, megabytes, lineBytes) {
  const files = ` "$HOME/lines-${lineBytes}"`.repeat(megabytes / FILE_MB);
  repo.write("flood.sh", `${TALLY}; cat${files}`);
  return "sh flood.sh";
}

/** The yardstick: what it costs only to pass the same bytes on and keep a log of them. */
function throughTee(repo, lineBytes) {
  return {
    label: "output through tee",
    argv: ["sh", "-c", `${printing(repo, TOTAL_MB, lineBytes)} | tee ${TEE_LOG} | wc -c`],
    cwd: repo.dir,
    checks: 1,
    accepts: (bytes) => Number(bytes) === TOTAL_MB * 1e6,
  };
}

function throughGate(repo, { names, prefix }, lineBytes) {
  const run = printing(repo, TOTAL_MB / names.length, lineBytes);
  const checks = names.map((name) => ({ name, run }));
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
  setUpGate(repo, { steps: [{ name: "test", run: TALLY }] });
  repo.commit("Set up");
  for (const bytes of LINE_BYTES) {
    const lines = Buffer.alloc(FILE_MB * 1e6, `${"x".repeat(bytes - 1)}\n`);
    writeFileSync(join(place.home, `lines-${bytes}`), lines);
  }
  return repo;
}

function speedOf(repo, call) {
  const ms = sample(repo.place, call);
  // Otherwise a later sample would wait while this one's log is written to the disk.
  remove(repo.path(TEE_LOG));
  remove(join(repo.place.home, ".local/state/verify-gate/logs"));
  return (TOTAL_MB * 1000) / ms;
}

export function measure(place, { runs = 5 }) {
  const repo = setUp(place);
  const cases = SHAPES.flatMap((shape) =>
    LINE_BYTES.map((bytes) => ({ shape, bytes, speeds: [], peaks: [] })),
  );
  const tee = [];
  for (let round = 0; round < runs; round++) {
    console.error(`Output: round ${round + 1} of ${runs}`);
    tee.push(speedOf(repo, throughTee(repo, LINE_BYTES.at(-1))));
    for (const { shape, bytes, speeds, peaks } of inTurn(cases, round)) {
      speeds.push(speedOf(repo, throughGate(repo, shape, bytes)));
      peaks.push(peakMegabytes(place));
    }
  }
  const rows = cases.map(({ shape, bytes, speeds, peaks }) => [
    shape.title,
    bytes,
    spread(speeds),
    figure(Math.max(...peaks)),
    verdict(MOST_MB, Math.max(...peaks) < MOST_MB),
  ]);
  const head = ["Output of", "Bytes in a line", "MB/s", "Peak memory, MB", "Target"];
  return [
    `### Output, ${TOTAL_MB} MB`,
    `Through \`tee\` alone, it passed at ${spread(tee)} MB/s.`,
    table(head, rows),
  ].join("\n\n");
}
