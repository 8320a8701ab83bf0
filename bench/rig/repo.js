// A git repository that the benchmarks edit, commit to and push from.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { remove } from "./place.js";

const SETTLED_SECONDS = 5;
const CLONED = ".git/cloned";

export class Repo {
  constructor(place, name) {
    this.place = place;
    this.dir = join(place.dir, name);
  }

  path(file) {
    return join(this.dir, file);
  }

  /** Runs a program that is not measured, and throws if it fails. */
  run(program, ...args) {
    const options = { cwd: this.dir, env: this.place.env, maxBuffer: Infinity, stdio: "pipe" };
    return execFileSync(program, args, { ...options, encoding: "utf8" });
  }

  git(...args) {
    return this.run("git", ...args);
  }

  read(file, encoding = "utf8") {
    return readFileSync(this.path(file), encoding);
  }

  write(file, content, options) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
    writeFileSync(this.path(file), text, options);
  }

  /** Git reads a file again and again while it is as young as the index, so the edit is backdated. */
  edit(file, text) {
    appendFileSync(this.path(file), text);
    const then = Date.now() / 1000 - SETTLED_SECONDS;
    utimesSync(this.path(file), then, then);
  }

  commit(message) {
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message", message);
  }

  /** From a URL or a path, unless an earlier run has done so. */
  cloneOnce(source) {
    if (existsSync(this.path(CLONED))) return;
    remove(this.dir);
    const from = existsSync(source) ? resolve(source) : source;
    execFileSync("git", ["clone", "--quiet", "--no-local", "--no-checkout", "--", from, this.dir]);
    this.write(CLONED, "");
  }

  /** Back to one commit on main, with no trace of an earlier run but what is `kept`. */
  reset(commit, ...kept) {
    for (const state of ["config", "hooks", "info", "refs/remotes"])
      remove(this.path(`.git/${state}`));
    this.git("init", "--quiet");
    this.git("checkout", "--quiet", "--force", "-B", "main", commit);
    this.git("clean", "--quiet", "-ffdx", ...kept.map((it) => `--exclude=${it}`));
  }

  /** Gives the repository a new remote that has main, as after a clone. No hook runs. */
  publish() {
    const remote = `${this.dir}.git`;
    remove(remote);
    this.git(
      "clone",
      "--quiet",
      "--bare",
      "--shared",
      "--single-branch",
      "--branch=main",
      ".",
      remote,
    );
    this.git("config", "remote.origin.url", remote);
    this.git("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*");
    this.git("fetch", "--quiet", "--prune", "origin");
    this.git("remote", "set-head", "origin", "main");
  }

  /** Starts a branch from main, which the remote has too. No hook runs. */
  branch(name) {
    this.git("checkout", "--quiet", "-B", name, "main");
    this.git(
      "-c",
      "core.hooksPath=/dev/null",
      "push",
      "--quiet",
      "--force",
      "--set-upstream",
      "origin",
      name,
    );
  }
}
