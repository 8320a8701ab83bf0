// A project's commits, played in a clone that has the gate and one install for all of them.
import { isDeepStrictEqual } from "node:util";
import { CONFIG, setUpGate } from "../rig/gate.js";
import { installLocked, lockAsOf } from "../rig/install.js";
import { remove } from "../rig/place.js";
import { Repo } from "../rig/repo.js";

/** These files and fields stay as the set-up left them. */
const FILES =
  /^(package-lock\.json|pnpm-.*\.yaml|uv\.lock|\.npmrc|\.husky\/|\.claude\/settings\.json)/;
const FIELDS = ["dependencies", "devDependencies", "packageManager"];

const lines = (text) => text.split("\n").filter(Boolean);

export class History {
  constructor(place, project) {
    this.repo = new Repo(place, `${project.name}-turns`);
    this.project = project;
  }

  /** At the project's `commit`, with the gate's files committed. */
  setUp(from) {
    const { repo } = this;
    const { name, owner, commit, date, tools, config } = this.project;
    repo.cloneOnce(from.replace("OWNER", owner).replace("NAME", name));
    repo.reset(commit);
    for (const file of lines(repo.git("ls-files")))
      if (this.#isFixed(file)) remove(repo.path(file));
    repo.write(".git/info/exclude", "node_modules\n");
    const { packageManager: _, ...manifest } = date ? JSON.parse(repo.read("package.json")) : {};
    const devDependencies = { ...manifest.devDependencies, ...tools };
    repo.write("package.json", { ...manifest, devDependencies });
    if (date) {
      lockAsOf(repo.dir, date);
      installLocked(repo.dir);
    }
    setUpGate(repo, config);
    repo.git("add", "--force", "package-lock.json", ".claude", CONFIG);
    repo.commit("Set up");
    repo.publish();
  }

  /** What differs between two commits, as pairs of git's status letter and a path. */
  changes(from, to) {
    const isPinned = () => isDeepStrictEqual(this.#manifestAt(from), this.#manifestAt(to));
    return lines(this.repo.git("diff", "--name-status", "--no-renames", from, to))
      .map((line) => line.split("\t"))
      .filter(([, file]) => !this.#isFixed(file) && !(file === "package.json" && isPinned()));
  }

  /** Makes in the working tree the edits that lead from one commit to the other. */
  edit(from, to) {
    const { repo } = this;
    const changes = this.changes(from, to);
    for (const [status, file] of changes) if (status === "D") remove(repo.path(file));
    for (const [, file] of changes.filter(([status]) => status !== "D")) {
      if (file === "package.json") repo.write(file, this.#manifestAt(to));
      else repo.git("--literal-pathspecs", "restore", "--source", to, "--", file);
    }
  }

  /** The last ones that change more than the install, oldest first. */
  commits(count) {
    const all = lines(this.repo.git("log", "--first-parent", "--format=%h", this.project.commit));
    const commits = [];
    for (const commit of all) {
      if (this.changes(`${commit}~`, commit).length > 0) commits.unshift(commit);
      if (commits.length === count) break;
    }
    return commits;
  }

  #isFixed(file) {
    return FILES.test(file) || this.project.without?.test(file);
  }

  #manifestAt(commit) {
    const read = (at) => JSON.parse(this.repo.git("show", `${at}:package.json`));
    const [manifest, own] = [read(commit), read("HEAD")];
    for (const field of FIELDS) manifest[field] = own[field];
    return { ...manifest, scripts: { ...manifest.scripts, prepare: own.scripts.prepare } };
  }
}
