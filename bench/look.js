// What the look for other work costs a run, in a new process each time: node bench/look.js [idle processes]
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const RUNS = 21;
const BUDGET_MS = 50;

const source = (path) => JSON.stringify(fileURLToPath(new URL(`../src/${path}`, import.meta.url)));

// From the watchdog's start to the moment at which the first check may start.
const contents = `
import { awaitTurn } from ${source("contention/turn.ts")};
import { WAITING, Watchdog } from ${source("run/watchdog.ts")};
const session = { contention: [], inform: console.error };
const from = performance.now();
const watchdog = new Watchdog(WAITING, "bench", []);
const turn = await awaitTurn({}, { ifBusy: "defer" }, session, watchdog);
console.log(JSON.stringify({ turn, ms: performance.now() - from }));
await watchdog.dismiss();`;

const dir = mkdtempSync(join(tmpdir(), "verify-look-"));
const outfile = join(dir, "look.mjs");
const input = join(dir, "source.js");
writeFileSync(input, contents);
await build({ input, platform: "node", output: { file: outfile, codeSplitting: false } });

const idle = Array.from({ length: Number(process.argv[2] ?? 100) }, () => spawn("sleep", ["120"]));
const runs = Array.from({ length: RUNS }, () =>
  JSON.parse(execFileSync(process.execPath, [outfile])),
);
for (const child of idle) child.kill();
rmSync(dir, { recursive: true });

const times = runs.map(({ ms }) => Math.round(ms)).sort((a, b) => a - b);
const median = times[RUNS >> 1];
const quiet = runs.every(({ turn }) => turn === "free");
console.log(
  `${idle.length} idle processes: median ${median} ms, ${times[0]} to ${times.at(-1)} ms`,
);
if (!quiet) console.log("The machine was not quiet.");
process.exitCode = quiet && median <= BUDGET_MS ? 0 : 1;
