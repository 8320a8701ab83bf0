import { expect, test } from "vitest";
import { hashFiles, matchFiles } from "../../src/receipts/inputs.js";
import { Repo, tempDir } from "../rig/repo.js";

test("globs reach dot files from the config's folder, but not git's files or the gate's", async () => {
  const paths = ["a/.env", "a/b", "a/left-out", "a/.git/HEAD", ".verify/log", "z"];
  const { dir } = new Repo(tempDir()).write(Object.fromEntries(paths.map((path) => [path, ""])));
  expect(await matchFiles(dir, ["**"])).toEqual(["a/.env", "a/b", "a/left-out", "z"]);
  expect(await matchFiles(dir, ["//a/*", "!/a/left-out"])).toEqual(["a/.env", "a/b"]);
  expect(await matchFiles(dir, ["a/b"])).toEqual(["a/b"]);
});

test("a file's hash follows its bytes", async () => {
  const { dir } = new Repo(tempDir()).write({ a: "one", b: "one", c: "two" });
  const [a, b, c] = (await hashFiles(dir, ["*"])).values();
  expect(a).toBe(b);
  expect(a).not.toBe(c);
});
