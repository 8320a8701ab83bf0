// Jest's cache outlives a change of what a transformer reads, and must pass nothing that a fresh clone fails.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ifThorough } from "../rig/needs.js";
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

const TYPED = {
  "tsconfig.json": { compilerOptions: { lib: ["es5"], types: [], skipLibCheck: true } },
  "global.d.ts": "interface Id {} declare var test: any;",
  "a.test.ts": 'export const id: Id = {}; test("a", () => {});\n',
  "b.test.ts": 'const b = 1; test("b", () => {});\n',
  "c.test.ts": 'const c = 1; test("c", () => {});\n',
};

test.for([
  ["a changed global type", { "global.d.ts": "interface Id { a: 1 } declare var test: any;" }],
  ...ifThorough(
    ["a new file's global type", { "more.d.ts": "interface Id { a: 1 }" }],
    ["a name that two tests declare", { "c.test.ts": TYPED["b.test.ts"] }],
  ),
])("ts-jest is observed, and sees %s", async ([, edit]) => {
  const repo = await passedRepo({ preset: "ts-jest" }, TYPED);
  expect(await statusAfter(repo, { "notes.txt": "" })).toBe("cached");
  expect(await statusAfter(repo, edit)).toBe("failed");
});
