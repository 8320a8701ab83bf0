// Whether the narrowed gate catches every random fault that a full run catches. Nothing here is timed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { withPrograms } from "../day/players.js";
import { gateApart, installApart } from "../observing/cost.js";
import { table } from "../rig/figures.js";
import { CONFIG } from "../rig/gate.js";
import { installLocked, lockAsOf } from "../rig/install.js";
import { remove } from "../rig/place.js";
import { Repo } from "../rig/repo.js";
import { KINDS } from "./mutations.js";
import { PROJECTS } from "./projects.js";

const ROTA = "code data added code deleted code added config code deleted".split(" ");
/** A fault may make a loop endless. */
const LIMIT_SECONDS = 60;
const TRIES = 50;

function picker(seed) {
  let draws = 0;
  const next = () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE();
  return (items) => items[next() % items.length];
}

function setUp(place, { name, owner, commit, date, test }, from) {
  const repo = new Repo(place, `${name}-misses`);
  repo.cloneOnce(from.replace("OWNER", owner).replace("NAME", name));
  repo.reset(commit);
  for (const lockfile of ["pnpm-lock.yaml", "uv.lock"]) remove(repo.path(lockfile));
  if (date) {
    const { packageManager: _, ...manifest } = JSON.parse(repo.read("package.json"));
    repo.write("package.json", manifest);
    lockAsOf(repo.dir, date);
    installLocked(repo.dir);
    repo.git("add", "--force", "package-lock.json");
  }
  repo.write(CONFIG, { steps: [{ name: "test", run: test, timeout: `${LIMIT_SECONDS}s` }] });
  repo.commit("Set up");
  repo.publish();
  return repo;
}

function judge(repo, test) {
  const options = { cwd: repo.dir, env: withPrograms(repo), maxBuffer: Infinity, encoding: "utf8" };
  const gate = spawnSync(gateApart(repo.place), ["--if-busy", "run", "--json"], options);
  const { outcome, checks } = JSON.parse(gate.stdout);
  if (!/passed|failed/.test(outcome)) throw new Error(`${repo.dir}: ${outcome}\n${gate.stderr}`);
  const [check] = checks;
  const full = spawnSync("timeout", [`${LIMIT_SECONDS}`, "sh", "-c", test], options);
  return {
    byGate: gate.status !== 0,
    byFull: full.status !== 0,
    narrowed: check.status === "cached" || check.tests?.reused > 0,
  };
}

function plant(place, project, { from, runs = 100, seed = 1 }) {
  const repo = setUp(place, project, from);
  const sound = judge(repo, project.test);
  if (sound.byGate || sound.byFull) throw new Error(`${project.name} fails with no fault`);
  const [store, saved] = [repo.path(".verify"), repo.path(".git/saved")];
  remove(saved);
  cpSync(store, saved, { recursive: true });
  const files = repo.git("ls-files").split("\n");
  const scene = {
    repo,
    pick: picker(`${project.name} ${seed}`),
    code: files.filter((file) => project.code.test(file)),
    data: files.filter((file) => project.data.test(file)),
    config: project.config,
  };
  const undo = () => {
    repo.git("reset", "--quiet", "--hard");
    repo.git("clean", "--quiet", "-fdx", "--exclude=node_modules", "--exclude=.verify");
  };
  const planted = new Set();
  const newFault = (kind) => {
    for (let tries = 0; tries < TRIES; tries++) {
      undo();
      const what = KINDS[kind](scene);
      if (what && !planted.has(`${kind} ${what}`)) return `${kind} ${what}`;
    }
    return newFault("code");
  };
  return Array.from({ length: runs }, (_, at) => {
    const fault = newFault(ROTA[at % ROTA.length]);
    planted.add(fault);
    const outcome = judge(repo, project.test);
    console.error(`${project.name}: ${fault} ${JSON.stringify(outcome)}`);
    // Otherwise the next fault would meet no receipt that holds, and there could be no miss.
    if (!outcome.narrowed) {
      remove(store);
      cpSync(saved, store, { recursive: true });
    }
    return outcome;
  });
}

const COLUMNS = {
  Planted: () => true,
  "Reused a receipt": (it) => it.narrowed,
  "Caught by a full run": (it) => it.byFull,
  "Missed by the gate": (it) => it.byFull && !it.byGate,
  "Refused by the gate alone": (it) => it.byGate && !it.byFull,
};

export function measure(place, options) {
  installApart(place);
  const rows = options.suites.map((name) => {
    const outcomes = plant(place, { name, ...PROJECTS[name] }, options);
    return [name, ...Object.values(COLUMNS).map((counts) => outcomes.filter(counts).length)];
  });
  return `### Misses\n\n${table(["Repository", ...Object.keys(COLUMNS)], rows)}`;
}
