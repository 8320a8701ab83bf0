import { execSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { readBlob, readObject } from "../../src/git/cat.js";
import { tempDir, tempRepo } from "../rig/repo.js";

test("answers of any size and kind reach the right askers", async () => {
  const large = `${"0123 blob 5\n".repeat(100_000)}end`;
  const repo = tempRepo({ large, empty: "", "a b 12": "\uFEFFspaced", "dir/inner": "inner" });
  symlinkSync("dir/inner", repo.path("link"));
  symlinkSync("nowhere", repo.path("dangling"));
  symlinkSync("../outside", repo.path("outside"));
  repo.commit();
  const expected = [
    ["dangling", undefined],
    ["large", large],
    ["absent 3", undefined],
    ["empty", ""],
    ["outside", undefined],
    ["a b 12", "spaced"],
    ["dir", undefined],
    ["empty\nHEAD:large", undefined],
    ["link", "inner"],
  ];
  const read = async ([path]) => [path, await readBlob(repo.dir, `HEAD:${path}`)];
  expect(await Promise.all(expected.map(read))).toEqual(expected);
  for (const pair of expected) expect(await read(pair)).toEqual(pair);
});

test("a git that fails is an error for every asker, not an absent file", async () => {
  const dir = tempDir();
  const answers = await Promise.allSettled([readObject(dir, "HEAD"), readObject(dir, "HEAD:a")]);
  expect(answers.map(({ reason }) => reason?.message)).toEqual(
    Array(2).fill(expect.stringContaining("not a git repository")),
  );
});

test("a wrapper that buffers git's output delays an answer, and does not hang", async () => {
  const repo = tempRepo({ a: "text" });
  const real = execSync("command -v git", { encoding: "utf8" }).trim();
  repo.write({ "bin/git": `#!/bin/sh\n"${real}" "$@" | tr a a\n` });
  vi.stubEnv("PATH", `${repo.path("bin")}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await readBlob(repo.dir, "HEAD:a")).toBe("text");
});
