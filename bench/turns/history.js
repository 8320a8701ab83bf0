// A project's commits, played in a clone that has the gate and one install for all of them.
import { CONFIG, setUpGate } from "../rig/gate.js";
import { installLocked, lockAsOf } from "../rig/install.js";
import { remove } from "../rig/place.js";
import { Repo } from "../rig/repo.js";

/** These files and fields stay as the set-up left them. */
const FILES =
  /^(package-lock\.json|pnpm-.*\.yaml|uv\.lock|\.npmrc|\.husky\/|\.claude\/settings\.json)/;
const FIELDS = ["dependencies", "devDependencies", "packageManager"];

const lines = (text) => text.split("\n").filter(Boolean);

/** At the project's `commit`, with the gate's files committed. */
export function setUp(place, { name, owner, commit, date, steps }, from) {
  const repo = new Repo(place, `${name}-turns`);
  repo.cloneOnce(from.replace("OWNER", owner).replace("NAME", name));
  repo.reset(commit);
  for (const file of lines(repo.git("ls-files"))) if (FILES.test(file)) remove(repo.path(file));
  repo.write(".git/info/exclude", "node_modules\n");
  const { packageManager: _, ...manifest } = date ? JSON.parse(repo.read("package.json")) : {};
  repo.write("package.json", manifest);
  if (date) {
    lockAsOf(repo.dir, date);
    installLocked(repo.dir);
  }
  setUpGate(repo, steps);
  repo.git("add", "--force", "package-lock.json", ".claude", CONFIG);
  repo.commit("Set up");
  repo.publish();
  return repo;
}

function manifestAt(repo, commit) {
  const manifest = JSON.parse(repo.git("show", `${commit}:package.json`));
  const own = JSON.parse(repo.git("show", "HEAD:package.json"));
  for (const field of FIELDS) manifest[field] = own[field];
  return { ...manifest, scripts: { ...manifest.scripts, prepare: own.scripts.prepare } };
}

/** What differs between two commits, as pairs of git's status letter and a path. */
export function changesOf(repo, from, to) {
  const isPinned = () =>
    JSON.stringify(manifestAt(repo, from)) === JSON.stringify(manifestAt(repo, to));
  return lines(repo.git("diff", "--name-status", "--no-renames", from, to))
    .map((line) => line.split("\t"))
    .filter(([, file]) => !FILES.test(file) && !(file === "package.json" && isPinned()));
}

/** Makes in the working tree the edits that lead from one commit to the other. */
export function edit(repo, from, to) {
  const changes = changesOf(repo, from, to);
  for (const [status, file] of changes) if (status === "D") remove(repo.path(file));
  for (const [, file] of changes.filter(([status]) => status !== "D")) {
    if (file === "package.json") repo.write(file, manifestAt(repo, to));
    else repo.git("--literal-pathspecs", "restore", "--source", to, "--", file);
  }
}

/** The last `count` up to `last` that change more than the install, oldest first. */
export function commitsUpTo(repo, last, count) {
  const commits = [];
  for (const commit of lines(repo.git("log", "--first-parent", "--format=%h", last))) {
    if (changesOf(repo, `${commit}~`, commit).length > 0) commits.unshift(commit);
    if (commits.length === count) break;
  }
  return commits;
}
