// The runner's time and peak memory by examples and output: npm run build && node bench/examples.js
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("../bin/verify.js", import.meta.url));
// The runner's own peak, without that of its children.
const PROBE = `data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))`;

function measure(count, bytes) {
  const dir = mkdtempSync(join(tmpdir(), "verify-bench-"));
  execFileSync("git", ["init", "-q", dir]);
  mkdirSync(join(dir, "examples"));
  const program = `yes 'a line of an example, as long as they often are' | head -c ${bytes}; echo done\n`;
  for (let n = 0; n < count; n++) writeFileSync(join(dir, "examples", `${n}.sh`), program);
  // It matches only at the very end, so all of the output is searched.
  const examples = { expect: { "**": { output: "done$" } } };
  writeFileSync(join(dir, "verify.config.json"), JSON.stringify({ examples }));
  const args = ["--import", PROBE, bin, "examples", "--json", "--if-busy", "run"];
  const started = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, {
    cwd: dir,
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  if (status !== 0) throw new Error(stderr);
  const logs = JSON.parse(stdout).examples.map(({ log }) => statSync(join(dir, log)).size);
  rmSync(dir, { recursive: true });
  return {
    examples: count,
    "output MB": (count * bytes) / 1e6,
    seconds,
    "peak MB": Math.round((Number(/peak (\d+)/.exec(stderr)[1]) * 1024) / 1e6),
    "logs MB": Number((logs.reduce((sum, size) => sum + size) / 1e6).toFixed(1)),
  };
}

const CASES = [
  [5, 1e3],
  [500, 1e3],
  [2000, 1e3],
  [1, 1e8],
  [1, 1e9],
  [500, 2e6],
];
console.table(CASES.map(([count, bytes]) => measure(count, bytes)));
