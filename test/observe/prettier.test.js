import { resolve } from "node:path";
import { expect, test } from "vitest";
import { useTools } from "./rig.js";

const install = useTools(resolve("node_modules"));
const FILES = {
  "src/a.js": "a;\n",
  "src/b.js": "b  ;\n",
  "src/c.js": "c(\n",
  "src/d.js": "d;\n",
  "src/e.js": "e;\n",
};

test("each file is judged by itself, and the output stays", async () => {
  const run = install({ ...FILES, ".prettierrc": "{}" });
  const seen = await run("prettier -c src");
  expect(seen).toMatchObject({ status: 2, passed: ["src/a.js", "src/d.js"], blind: [] });
  expect(seen.who("read", "src/a.js")).toEqual(["src/a.js"]);
  expect(seen.who("read", ".prettierrc")).toEqual(["shared"]);
  expect(seen.shared).toMatchObject({ search: ["src"], list: [] });
  const again = await run("prettier -c src", seen.passed);
  expect(again).toMatchObject({ status: 2, text: seen.text, skipped: seen.passed });
  expect(await run("prettier -l src", Object.keys(FILES))).toMatchObject({ status: 0, text: "" });
  expect(await run("prettier -c src --log-level silent")).toMatchObject({ passed: [] });
});

test("a file that is left out needs no pragma, and --write leaves none out", async () => {
  const run = install({ "a.js": "/** @format */\n\na;\n", "b.js": "b  ;\n" });
  expect(await run("prettier -c --insert-pragma a.js", ["a.js"])).toMatchObject({ status: 0 });
  expect(await run("prettier -c --write b.js", ["b.js"])).toMatchObject({ skipped: [] });
});

test("the gate's folder and husky's, which Prettier walks through, are no inputs", async () => {
  const run = install({
    "a.js": "a;\n",
    "package.json": "{}\n",
    ".husky/_/h": "",
    ".verify/a": "",
  });
  expect(await run("prettier -c .")).toMatchObject({ passed: ["a.js", "package.json"], blind: [] });
});

test("what a plugin reads counts for every file", async () => {
  const seen = await install({
    "src/a.js": "a;\n",
    "src/b.js": "b;\n",
    "plugin.mjs": `import fs from "node:fs"; import { parsers as all } from "prettier/plugins/babel";
      const preprocess = (text) => (fs.readFileSync("src/a.js"), fs.readdirSync("src"), text);
      export const parsers = { babel: { ...all.babel, preprocess } };`,
  })("prettier -c src --plugin ./plugin.mjs");
  expect(seen.shared, seen.text).toMatchObject({
    read: expect.arrayContaining(["src/a.js"]),
    list: ["src"],
  });
});

test("a formatted test file that fails has not passed", async () => {
  const seen = await install({ "a.test.js": "throw 1;\n", "b.js": "b;\n" })(
    "prettier -c *.js && vitest run",
  );
  expect(seen).toMatchObject({ status: 1, passed: ["b.js"] });
});
