import { resolve } from "node:path";
import { expect, test } from "vitest";
import { useTools } from "./rig.js";

const install = useTools(resolve("node_modules"));
const FILES = {
  "package.json": '{ "type": "module" }',
  "tsconfig.json": '{ "extends": "./base.json" }',
  "base.json": '{ "compilerOptions": { "paths": { "~/*": ["./local/*", "./lib/*"] } } }',
  "src/a.ts": 'import "~/c"; import "./linked/d.js";',
  "lib/c.ts": "console.log(1);",
  "lib/d.js": "",
  "lib/unused.js": "",
  "local/other.js": "",
  ".gitignore": "found.js\nout\n",
  "found.js": "",
  "out/a.js": "",
};
const script = (plugins) => `import fs from "node:fs"; import { build } from "rolldown";
  await build({ input: "src/a.ts", plugins: [${plugins}], output: { dir: "out" } });
  fs.readFileSync("out/a.js");`;
const LINK = "ln -s ../lib src/linked";

test("a build tells what it read, found and wrote, and any new file may matter", async () => {
  const plugin = '{ name: "p", async buildStart() { await this.resolve("./found.js"); } }';
  const run = install({ ...FILES, "build.js": script(plugin) });
  await run(`git init -q && ${LINK}`);
  const { status, text, blind, shared } = await run("node build.js");
  expect([status, blind], text).toEqual([0, []]);
  expect(shared.read).toEqual(
    expect.arrayContaining(["src/a.ts", "base.json", "lib/c.ts", "lib/d.js", "src/linked"]),
  );
  expect(shared.stat).toEqual(expect.arrayContaining(["found.js", "lib/unused.js"]));
  expect(shared.search).toContain("local");
  expect(shared.read.filter((it) => /^out|unused/.test(it))).toEqual([]);
});

test("one that fails, or that a test file starts, may have read anything", async () => {
  const run = install({
    ...FILES,
    "build.js":
      'import { build } from "rolldown"; await build({ input: "no.js" }).catch(() => {});',
    "a.test.js":
      'import { build } from "rolldown"; await build({ input: "lib/d.js", write: false });',
  });
  await run("git init -q");
  expect((await run("node build.js")).blind).toEqual(["a build of Rolldown's fails"]);
  expect((await run("node --test")).files["a.test.js"].blind).toBe("it starts rolldown");
});
