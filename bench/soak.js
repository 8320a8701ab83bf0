// Plays each of the eight endings many times under CPU load: npm run build && node bench/soak.js [rounds]
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ENDINGS, play } from "../test/rig/endings.js";

const ROUNDS = Number(process.argv[2] ?? 50);
const AT_ONCE = 4;

const bin = fileURLToPath(new URL("../bin/verify.js", import.meta.url));
const out = mkdtempSync(join(tmpdir(), "verify-soak-"));

// The load ends with this process, however that ends.
const BURN = `while kill -0 ${process.pid}; do :; done`;
for (let core = 0; core < availableParallelism(); core++) {
  spawn("nice", ["-n", "10", "sh", "-c", BURN], { stdio: "ignore" }).unref();
}

const tally = {};
const jobs = Object.entries(ENDINGS).map(([name, ending]) => {
  const dir = mkdtempSync(join(out, "repo-"));
  execFileSync("git", ["init", "-q", dir]);
  writeFileSync(join(dir, "verify.config.json"), JSON.stringify({ steps: ending.steps }));
  tally[name] = { runs: 0, survivors: 0, wrong: 0 };
  return { name, ending, dir };
});
const queue = Array(ROUNDS).fill(jobs).flat().values();

async function work() {
  for (const { name, ending, dir } of queue) {
    const { status, lived, survivors } = await play(ending, { bin, dir, out });
    tally[name].runs++;
    tally[name].survivors += survivors;
    if (status !== ending.status || !lived) tally[name].wrong++;
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
rmSync(out, { recursive: true });
console.table(tally);
console.log(`${Math.round(performance.now() / 1000)} s`);
process.exitCode = Object.values(tally).some((it) => it.survivors + it.wrong > 0) ? 1 : 0;
