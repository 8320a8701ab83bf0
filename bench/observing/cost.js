// What one call of the packed gate costs.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIG } from "../rig/gate.js";
import { installGate } from "../rig/install.js";
import { emptyFolder } from "../rig/place.js";
import { GNU_TIME } from "../rig/sample.js";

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

export function verify(repo, label) {
  const { seconds, answer } = costOf(repo, "--if-busy", "run");
  const checks = answer.checks
    .filter(({ status }) => status !== "uncovered")
    .map((it) => `${it.name}: ${it.reason ?? it.status}`);
  console.error(`${label}: ${seconds.toFixed(1)} s (${checks.join("; ")})`);
  return seconds;
}

export function verifyUnobserved(repo) {
  repo.write(CONFIG, { ...JSON.parse(repo.read(CONFIG)), observe: false });
  return verify(repo, "Unobserved");
}
