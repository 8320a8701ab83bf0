// A tool's own cache passes nothing that has broken since.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { useRecorder } from "../rig/observed.js";
import { installTools } from "../rig/tools.js";

const modules = dirname(await installTools());
const { project, observe } = useRecorder();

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
  "a.ts": 'import { b } from "b"; export const a: number = b;',
  "node_modules/b/index.d.ts": "export const b: number;",
};

test.for([
  ["ESLint", ESLINT, `${modules}/.bin/eslint --cache a.js`, "other.txt", "bad"],
  ["Prettier", PRETTIER, `${prettier} --cache-location kept`, "plugin.cjs", plugin("b")],
  ["tsc -b", TSC, `${modules}/typescript/bin/tsc -b`, "node_modules/b/index.d.ts", "export {};"],
])("%s fails where by hand it passes", async ([, files, line, name, broken]) => {
  const root = project(files);
  const byHand = () => spawnSync(line, { cwd: root, shell: true }).status;
  expect(byHand()).toBe(0);
  const sound = await observe(root, line);
  expect(sound.status, sound.text).toBe(0);
  writeFileSync(join(root, name), broken);
  expect(byHand()).toBe(0);
  expect((await observe(root, line)).status).not.toBe(0);
});

test("Prettier's cache stays as the user has it", async () => {
  const root = project({ ...PRETTIER, kept: "[{}]" });
  expect((await observe(root, `${prettier} --cache-location=kept`)).status).toBe(0);
  expect(readFileSync(join(root, "kept"), "utf8")).toBe("[{}]");
});
