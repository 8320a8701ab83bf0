// A linter or typechecker in one command with the tests runs only when what it reads has changed.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pushRepo } from "../rig/push.js";
import { installTools } from "../rig/tools.js";

const installed = dirname(await installTools());
const TSC = "node_modules/typescript/bin/tsc";
const compilerOptions = { noEmit: true, lib: ["es5"], types: [], skipLibCheck: true };
const BAD = "export const a: string = 1;\n";
const testOf = (body) => `require("node:test")("a", () => {\n${body}\n});\n`;

/** A project whose one check has passed once. */
async function passedRepo() {
  const repo = pushRepo([{ name: "test", run: "npm test" }], {
    files: {
      ".gitignore": "node_modules\nmade.ts\n",
      "package.json": { name: "p", scripts: { test: `node --test a.test.js && ${TSC}` } },
      "tsconfig.json": { compilerOptions, include: ["types"] },
      "types/a.ts": "export const a = 1;\n",
      "a.test.js": testOf(""),
    },
  });
  symlinkSync(installed, join(repo.dir, "node_modules"));
  const { code, checks } = await repo.json();
  expect(code, JSON.stringify(checks)).toBe(0);
  return repo;
}

const after = async (repo, files, ...args) => (await repo.write(files).json(...args)).checks[0];

test("it is left out for a test's edit, and runs for its own files, old or new", async () => {
  const repo = await passedRepo();
  const edit = { "a.test.js": testOf("// new") };
  expect((await after(repo, edit, ["plan"])).reason).toContain("tsc passed before");
  expect(await after(repo, {})).toMatchObject({ status: "passed", reason: "tsc passed before" });
  expect((await after(repo, { "a.test.js": testOf("throw 1;") })).status).toBe("failed");
  expect((await after(repo, { "a.test.js": testOf("// newer") })).reason).toBe("tsc passed before");
  const image = { "a.test.js": testOf("// newest"), "types/deep/a.png": "" };
  expect((await after(repo, image)).status).toBe("passed");
  expect((await after(repo, { "types/deep/b.ts": BAD })).status).toBe("failed");
  expect((await after(repo, { "types/deep/b.ts": "" })).status).toBe("passed");
  expect((await after(repo, { "types/a.ts": BAD })).status).toBe("failed");
});

test("it runs when a test begins to write where it searches", async () => {
  const repo = await passedRepo();
  const writes = `require("fs").writeFileSync("types/made.ts", ${JSON.stringify(BAD)});`;
  expect((await after(repo, { "a.test.js": testOf(writes) })).status).toBe("failed");
});
