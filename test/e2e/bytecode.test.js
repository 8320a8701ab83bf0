import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatedRepo, noted } from "../rig/gate.js";

function cached() {
  const repo = gatedRepo([noted("test")]);
  const folder = join(repo.env.XDG_CACHE_HOME, "verify-gate", "bytecode");
  const files = () =>
    readdirSync(folder).flatMap((name) => (name === ".gitignore" ? [] : join(folder, name)));
  return { repo, folder, files };
}

test("bytecode is written once, and again when it is damaged", async () => {
  const { repo, files } = cached();
  const inodes = () => files().map((file) => statSync(file).ino);
  expect((await repo.run([])).code).toBe(0);
  const first = inodes();
  expect(first).not.toEqual([]);
  repo.write({ "new.js": "1" });
  expect([(await repo.run([])).code, inodes()]).toEqual([0, first]);

  const damaged = files().map((file) => {
    // V8 looks only at the head.
    const bytes = readFileSync(file).fill(0xff, 100);
    writeFileSync(file, bytes);
    return bytes;
  });
  repo.write({ "new.js": "2" });
  expect([(await repo.run([])).code, repo.ran()]).toEqual([0, ["test", "test", "test"]]);
  expect(files().filter((file, at) => readFileSync(file).equals(damaged[at]))).toEqual([]);
});

test("commands that only look write none, nor does a run with the cache turned off", async () => {
  const { repo, folder } = cached();
  const off = await repo.run([], { env: { NODE_DISABLE_COMPILE_CACHE: "1" } });
  const codes = [off, await repo.run(["plan"]), await repo.run(["status"])].map(({ code }) => code);
  expect([codes, existsSync(folder)]).toEqual([[0, 0, 0], false]);
});

test("old bytecode goes when new is written", async () => {
  const { repo, files } = cached();
  await repo.run([]);
  const old = files();
  for (const file of old) utimesSync(file, 0, 0);
  await repo.run([], { env: { NODE_OPTIONS: "--max-old-space-size=500" } });
  expect(files()).not.toEqual([]);
  expect(old.filter(existsSync)).toEqual([]);
});

test("a cache inside the working tree is no content", async () => {
  const { repo } = cached();
  const before = repo.git("status", "--porcelain");
  await repo.run([], { env: { XDG_CACHE_HOME: repo.path(".cache") } });
  expect(existsSync(repo.path(".cache"))).toBe(true);
  expect(repo.git("status", "--porcelain")).toBe(before);
});
