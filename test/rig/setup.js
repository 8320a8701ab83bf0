import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { gatedRepo, home, noted } from "./gate.js";

/** Passes while src/a.js says ok. */
export const STEPS = [noted("test", "grep -q ok src/a.js")];

/** A repository with a config and a remote, but no hook yet. */
export function publishedRepo(files = {}) {
  const repo = gatedRepo(STEPS, { files: { ".gitignore": "node_modules\n", ...files } });
  repo.env.XDG_CONFIG_HOME = join(repo.outside, "config");
  repo.remote = repo.publish();
  return repo;
}

export async function init(repo, args = [], options = {}) {
  const report = await repo.json(["init", ...args], options);
  expect(report.code, report.reason).toBe(0);
  return report;
}

/** Gives a folder of the repository the packed gate as its local install. */
export function linkGate(repo, folder = ".") {
  const link = repo.path(folder, "node_modules", "verify-gate");
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join(home, "node_modules", "verify-gate"), link);
}

/** Commits a fault and expects the gate itself to refuse the push. */
export async function expectRefusal(repo, file = "src/a.js") {
  repo.ran();
  repo.commit({ [file]: "bad\n" });
  const { code, text } = await repo.push("origin", "HEAD");
  expect({ code, ran: repo.ran() }, text).toEqual({ code: 1, ran: ["test"] });
}

/** Every file and folder of the working tree, and the clone's settings. */
export function everything(repo) {
  const names = readdirSync(repo.dir, { recursive: true }).filter((it) => !/^\.git(\/|$)/.test(it));
  const read = (path) =>
    statSync(path).isFile() && [statSync(path).mode, readFileSync(path, "hex")];
  return Object.fromEntries([...names, ".git/config"].map((it) => [it, read(repo.path(it))]));
}
