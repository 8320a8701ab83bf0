// What one call of the packed gate costs.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../rig/figures.js";
import { CONFIG } from "../rig/gate.js";
import { installGate } from "../rig/install.js";
import { emptyFolder } from "../rig/place.js";
import { GNU_TIME } from "../rig/sample.js";

export const ROUNDS = 3;

const home = (place) => join(place.dir, "gate");
export const gateApart = (place) => join(home(place), "node_modules/.bin/verify");

/** Outside the repositories, whose manifests stay as their history has them. */
export function installApart(place) {
  writeFileSync(join(emptyFolder(home(place)), "package.json"), "{}");
  installGate(place, home(place));
}

/** CPU seconds, of the gate and all that it waited for. The call must succeed. */
export function costOf(repo, ...args) {
  const { place, dir } = repo;
  const figures = join(place.home, "cost");
  const { status, stdout, stderr } = spawnSync(
    GNU_TIME,
    ["-f", "%U %S %M", "-o", figures, gateApart(place), ...args, "--json"],
    { cwd: dir, env: place.env, encoding: "utf8", maxBuffer: Infinity },
  );
  if (status !== 0) throw new Error(`${dir}: ended with ${status}\n${`${stderr}`.slice(-4000)}`);
  const [user, system, peak] = readFileSync(figures, "utf8").split(" ").map(Number);
  return { seconds: user + system, megabytes: (peak * 1024) / 1e6, answer: JSON.parse(stdout) };
}

export function verify(repo, label, ...args) {
  const { seconds, answer } = costOf(repo, "--if-busy", "run", ...args);
  const checks = answer.checks
    .filter(({ status }) => status !== "uncovered")
    .map((it) => `${it.name}: ${it.reason ?? it.status}`);
  console.error(`${label}: ${seconds.toFixed(1)} s (${checks.join("; ")})`);
  return seconds;
}

/** Medians of whole runs on the present content, which take turns at being observed. */
export function wholeRuns(repo) {
  const config = JSON.parse(repo.read(CONFIG));
  const run = (observe) => {
    repo.write(CONFIG, { ...config, observe });
    return verify(repo, observe ? "Observed" : "Unobserved", "--fresh");
  };
  const rounds = Array.from({ length: ROUNDS }, () => [run(false), run(true)]);
  const [full, observed] = [0, 1].map((at) => median(rounds.map((it) => it[at])));
  return { full, observed };
}
