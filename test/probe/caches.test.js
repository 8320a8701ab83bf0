// A tool's own cache passes nothing that has broken since.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { useTools } from "../observe/rig.js";
import { installTools } from "../rig/tools.js";
import { project } from "./rig.js";

const modules = dirname(await installTools());
const install = useTools(modules);

const RULE = `{ create: (it) => ({ Program: (node) => require("fs").readFileSync("other.txt", "utf8") === "bad" && it.report({ node, message: "bad" }) }) }`;
const ESLINT = {
  "eslint.config.js": `module.exports = [{ plugins: { p: { rules: { r: ${RULE} } } }, rules: { "p/r": 2 } }];`,
  "a.js": "",
  "other.txt": "",
};
const plugin = (text) =>
  `module.exports = { parsers: { p: { parse: () => ({}), astFormat: "p" } }, printers: { p: { print: () => "${text}" } } };`;
const PRETTIER = { "plugin.cjs": plugin("a"), "a.x": "a" };
const prettier = `${resolve("node_modules/.bin/prettier")} -c a.x --plugin ./plugin.cjs --parser p --cache`;
const compilerOptions = { composite: true, lib: ["es5"], types: [], skipLibCheck: true };
const TSC = {
  "tsconfig.json": JSON.stringify({ compilerOptions, files: ["a.ts"] }),
  "a.ts": 'import { b } from "./b"; export const a: number = b;',
  "b.d.ts": "export const b: number;",
};

test.for([
  ["ESLint", ESLINT, "eslint --cache a.js", "other.txt", "bad"],
  ["Prettier", PRETTIER, `${prettier} --cache-location kept`, "plugin.cjs", plugin("b")],
  ["tsc -b", TSC, "node_modules/typescript/bin/tsc -b", "b.d.ts", "export {};"],
])("%s fails where by hand it passes", ([, files, line, name, broken]) => {
  const { cwd, bare, run } = project(files, modules);
  expect([bare(line).status, run(line).status]).toEqual([0, 0]);
  writeFileSync(join(cwd, name), broken);
  expect(bare(line).status).toBe(0);
  expect(run(line).status).not.toBe(0);
});

test("Prettier's cache stays as the user has it", () => {
  const { cwd, run } = project({ ...PRETTIER, kept: "[{}]" });
  expect(run(`${prettier} --cache-location=kept`).status).toBe(0);
  expect(readFileSync(join(cwd, "kept"), "utf8")).toBe("[{}]");
});

test("an observed program that has ESLint in it lints every file", async () => {
  const script = 'new (require("eslint").ESLint)({ cache: true }).lintFiles("a.js");';
  const run = install({ ...ESLINT, "lint.js": script });
  for (const _ of ["cold", "warm"])
    expect((await run("node lint.js")).who("read", "other.txt")).toEqual(["shared"]);
});
