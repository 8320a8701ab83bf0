// Where an install runs the project's scripts, a private checkout confirms what passed in the working tree.
import { expect, test } from "vitest";
import { pushRepo } from "../rig/push.js";

const FS = 'const fs = require("fs"), assert = require("assert");';
const BUILD = `${FS} fs.mkdirSync("dist", { recursive: true }); fs.copyFileSync("src/a.js", "dist/a.js");`;
const TEST = `${FS} fs.appendFileSync(process.env.RAN, "a\\n"); assert.equal(require("../dist/a.js"), 1);`;

/** Its working tree has what `BUILD` made, whatever `more` adds to the script. */
async function verified(more = "", testsMore = "") {
  const files = {
    ".gitignore": "dist\nnode_modules\ngenerated.*\n",
    "package.json": { name: "p", scripts: { prepare: "node build.js" } },
    "package-lock.json": { name: "p", lockfileVersion: 3, packages: { "": { name: "p" } } },
    "build.js": BUILD + more,
    "src/a.js": "module.exports = 1;",
    "dist/a.js": "module.exports = 1;",
    "test/a.test.js": TEST + testsMore,
  };
  const repo = pushRepo([{ name: "test", run: "node --test" }], { files });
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
])("a file that only the checkout's script has made counts: %s", async ([, more, testsMore]) => {
  const repo = await verified(more, testsMore);
  const { code, text } = await repo.push();
  expect([code, text]).toEqual([1, expect.stringContaining("test failed")]);
});
