// Where the install is in doubt, a private checkout confirms what passed in the working tree.
import { expect, test } from "vitest";
import { pushRepo } from "../rig/push.js";

const FS = 'const fs = require("fs"), assert = require("assert");';
const BUILD = `${FS} fs.mkdirSync("dist", { recursive: true }); fs.copyFileSync("src/a.js", "dist/a.js");`;
const TEST = `${FS} fs.appendFileSync(process.env.RAN, "a\\n"); assert.equal(require("../dist/a.js"), 1);`;

/** Its working tree has what `BUILD` made, whatever `more` adds to the script. */
async function verified(more = "", testsMore = "", installed = {}, first = []) {
  const files = {
    ...installed,
    ".gitignore": "dist\nnode_modules\ngenerated.*\n",
    "package.json": { name: "p", scripts: { prepare: "node build.js" } },
    "package-lock.json": { name: "p", lockfileVersion: 3, packages: { "": { name: "p" } } },
    "build.js": BUILD + more,
    "src/a.js": "module.exports = 1;",
    "dist/a.js": "module.exports = 1;",
    "test/a.test.js": TEST + testsMore,
  };
  const repo = pushRepo([...first, { name: "test", run: "node --test" }], { files });
  repo.commit({ "src/b.js": "" });
  expect([(await repo.run()).code, repo.ran()]).toEqual([0, ["a"]]);
  return repo;
}

test("the check does not run again, unless the script makes something else or fails", async () => {
  const repo = await verified();
  const { code, text } = await repo.push();
  expect([code, repo.ran()], text).toEqual([0, []]);
  expect(text).toContain("it passed before, on all that it reads here");
  expect((await repo.push("origin", "HEAD:other")).text).not.toContain("private checkout");

  repo.commit({ "build.js": "process.exit(1);" });
  expect((await repo.push()).text).toContain("its set-up");
  repo.commit({ "build.js": BUILD, "src/a.js": "module.exports = 2;" });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push()).code).toBe(1);
});

test.for([
  ["where the runner searches", 'fs.writeFileSync("test/generated.test.js", "throw 1");'],
  [
    "among the packages",
    'fs.mkdirSync("node_modules/.made", { recursive: true }); fs.writeFileSync("node_modules/.made/a", "");',
    'assert(!fs.existsSync("node_modules/.made/a"));',
  ],
  [
    "in a cache's folder",
    'fs.mkdirSync("node_modules/.cache/made", { recursive: true });',
    'assert(!fs.existsSync("node_modules/.cache/made"));',
  ],
  [
    "with another mode",
    'fs.chmodSync("dist/a.js", 0o755);',
    'assert(!(fs.statSync("dist/a.js").mode & 0o100));',
  ],
])("a file that only the checkout's script has made counts: %s", async ([, more, testsMore]) => {
  const repo = await verified(more, testsMore);
  const { code, text } = await repo.push();
  expect([code, text]).toEqual([1, expect.stringContaining("test failed")]);
});

test.for([
  ["index.js", "module.exports = 1;", 0, []],
  ["index.js", "throw 1;", 1, ["a", "a"]],
  ["package.json", '{ "exports": {} }', 1, ["a", "a"]],
])("a package counts by its bytes: %s with %s", async ([name, text, code, ran]) => {
  const own = { "index.js": "module.exports = 1;", "package.json": "{}" };
  const writes = `fs.mkdirSync("node_modules/x", { recursive: true });
    for (const [name, text] of ${JSON.stringify(Object.entries({ ...own, [name]: text }))})
      fs.writeFileSync("node_modules/x/" + name, text);`;
  const installed = Object.entries(own).map(([it, text]) => [`node_modules/x/${it}`, text]);
  const repo = await verified(writes, 'require("x");', Object.fromEntries(installed));
  expect([(await repo.push()).code, repo.ran().slice(0, 2)]).toEqual([code, ran]);
});

test("a package that was edited after the run vouches for nothing", async () => {
  const writes =
    'fs.mkdirSync("node_modules", { recursive: true }); fs.writeFileSync("node_modules/x.js", "throw 1;");';
  const repo = await verified(writes, 'require("x");', { "node_modules/x.js": "" });
  repo.write({ "node_modules/x.js": "throw 1;" });
  expect((await repo.push()).code).toBe(1);
});

test("a step that writes runs again before one that has to", async () => {
  const generate = { name: "generate", run: "node generate.js" };
  const files = { "generate.js": `${FS} fs.writeFileSync("generated.txt", "");` };
  const repo = await verified(
    "",
    'require("child_process").execSync("cat generated.txt");',
    files,
    [generate],
  );
  const { code, text } = await repo.push();
  expect([code, repo.ran()], text).toEqual([0, ["a"]]);
});
