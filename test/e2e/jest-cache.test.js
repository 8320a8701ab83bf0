// Jest's cache outlives a change of what a transformer reads, and must pass nothing that a fresh clone fails.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pushRepo } from "../rig/push.js";
import { installTools } from "../rig/tools.js";

const installed = dirname(await installTools());
const TRANSFORMER = `const fs = require("fs");
exports.process = (code, path) => {
  fs.appendFileSync(process.env.RAN, require("path").basename(path) + "\\n");
  return { code: code.replace("VALUE", fs.readFileSync("value.txt", "utf8")) };
};`;
const TRANSFORMED = {
  "transformer.js": TRANSFORMER,
  "value.txt": "1",
  "lib/a.js": "module.exports = VALUE;\n",
  "a.test.js": 'test("a", () => expect(require("./lib/a")).toBe(1));\n',
};
const transform = { "/lib/\\w+\\.js$": "./transformer.js" };

/** A project whose tests have passed once. */
async function passedRepo(jest, files, config) {
  const all = { ".gitignore": "node_modules\n", "package.json": { name: "p", jest }, ...files };
  const repo = pushRepo([{ name: "test", run: "jest -i" }], { files: all, config });
  symlinkSync(installed, join(repo.dir, "node_modules"));
  expect(await statusAfter(repo, { "src/a.js": "new\n" })).toBe("passed");
  return repo;
}

const statusAfter = async (repo, files) => (await repo.write(files).json()).checks[0].status;
const byHand = ({ dir, env }) =>
  spawnSync(join(installed, ".bin/jest"), ["-i"], { cwd: dir, env }).status;

test("the cache holds until something changes that went into it", async () => {
  const repo = await passedRepo({ transform }, TRANSFORMED);
  expect(repo.ran()).toEqual(["a.js"]);
  expect(await statusAfter(repo, { "a.test.js": `${TRANSFORMED["a.test.js"]}\n` })).toBe("passed");
  expect(repo.ran()).toEqual([]);
  repo.write({ "value.txt": "2" });
  expect(byHand(repo)).toBe(0);
  expect(await statusAfter(repo, {})).toBe("failed");
  expect(byHand(repo)).toBe(1);
});

test("an entry that Jest made by hand does not count", async () => {
  const repo = await passedRepo({ transform }, TRANSFORMED);
  repo.write({ "lib/a.js": "module.exports = VALUE - 1;\n", "value.txt": "2" });
  expect(byHand(repo)).toBe(0);
  expect(await statusAfter(repo, { "value.txt": "1" })).toBe("failed");
});

test("a transformer that starts another program gets no entry", async () => {
  const read = 'require("child_process").execSync("grep . value.txt")';
  const transformer = TRANSFORMER.replace('fs.readFileSync("value.txt", "utf8")', read);
  const repo = await passedRepo({ transform }, { ...TRANSFORMED, "transformer.js": transformer });
  expect(await statusAfter(repo, { "value.txt": "2" })).toBe("failed");
});

test("an unobserved run takes no entry", async () => {
  const repo = await passedRepo({ transform }, TRANSFORMED, { observe: false });
  expect(await statusAfter(repo, { "value.txt": "2" })).toBe("failed");
});

test("ts-jest is observed, and sees a type that no import leads to", async () => {
  const compilerOptions = { lib: ["es5"], types: [], skipLibCheck: true };
  const repo = await passedRepo(
    { preset: "ts-jest" },
    {
      "tsconfig.json": { compilerOptions },
      "global.d.ts": "type Id = number; declare function test(name: string, body: Function): void;",
      "a.test.ts": 'export const id: Id = 1; test("a", () => {});\n',
    },
  );
  expect(await statusAfter(repo, { "notes.txt": "" })).toBe("cached");
  expect(
    await statusAfter(repo, { "global.d.ts": "type Id = string; declare var test: any;" }),
  ).toBe("failed");
});
