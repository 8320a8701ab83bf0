import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { checkoutsOf, pushRepo } from "../rig/push.js";

const NAMES = ["a", "b", "c", "d"];
const testFile = (name, body = "") =>
  `const fs = require("fs"), assert = require("assert"); fs.appendFileSync(process.env.RAN, "${name}\\n"); ${body}`;
const MODULES = Object.fromEntries(
  NAMES.flatMap((it) => [
    [`lib/${it}.js`, "module.exports = 1;\n"],
    [`test/${it}.test.js`, testFile(it, `assert.equal(require("../lib/${it}"), 1);`)],
  ]),
);

/** A project whose tests have passed once. */
async function observedRepo(files = {}, config = {}) {
  const all = { ...MODULES, ".gitignore": "dist\n", "package.json": { name: "p" }, ...files };
  const repo = pushRepo([{ name: "test", run: "node --test" }], { files: all, config });
  repo.write({ "lib/a.js": "module.exports = 1; // new\n" });
  expect((await repo.json()).code).toBe(0);
  repo.ran();
  return repo;
}

const resultOf = async (repo, ...args) => (await repo.json(...args)).checks.at(-1);

test("only the files that read a change run, with a sample, and plan says why", async () => {
  const repo = await observedRepo();
  repo.write({ "lib/b.js": "module.exports = 1; // new\n" });
  expect((await resultOf(repo, ["plan"])).dueFiles).toEqual([
    { path: "test/b.test.js", reason: "lib/b.js changed" },
  ]);
  expect((await resultOf(repo)).tests).toMatchObject({ files: 2, reused: 2 });
  expect(repo.ran()).toContain("b");
  repo.write({ "test/e.test.js": testFile("e") });
  expect((await resultOf(repo)).tests).toMatchObject({ files: 2, reused: 3 });
  expect(repo.ran()).toContain("e");
  repo.write({ "notes.txt": "todo\n" });
  expect((await resultOf(repo)).status).toBe("cached");
  await repo.run(["--fresh"]);
  expect(repo.ran()).toHaveLength(5);
});

test("a new file that overtakes an import, and a new setting, are seen", async () => {
  const repo = await observedRepo({
    "lib/e/index.js": "module.exports = 1;\n",
    "test/e.test.js": testFile("e", 'assert.equal(require("../lib/e"), 1);'),
  });
  repo.write({ "lib/e.js": "module.exports = 2;\n" });
  expect((await resultOf(repo)).status).toBe("failed");
  repo.write({ "lib/e.js": null, "lib/package.json": { type: "module" } });
  expect((await resultOf(repo)).status).toBe("failed");
});

test("a file that starts another program runs at every change, and the others do not", async () => {
  const grep = 'require("child_process").execSync("grep -q good data");';
  const repo = await observedRepo({ data: "good\n", "test/e.test.js": testFile("e", grep) });
  repo.write({ data: "bad\n" });
  expect((await resultOf(repo)).tests).toMatchObject({ failed: 1, reused: 3 });
});

test("after a failure, the files that passed need not run again", async () => {
  const repo = await observedRepo();
  repo.write({ "lib/b.js": "module.exports = 2;\n", "lib/c.js": "module.exports = 1; // new\n" });
  expect((await resultOf(repo)).status).toBe("failed");
  repo.write({ "lib/b.js": "module.exports = 1; // mended\n" }).ran();
  expect((await resultOf(repo)).tests).toMatchObject({ failed: 0, files: 2, reused: 2 });
  expect(repo.ran()).toContain("b");
});

test("what was not read costs a push nothing, and an ignored file that was read sends it to a checkout", async () => {
  const repo = await observedRepo();
  repo.write({ "dist/old.js": "", "lib/b.js": "module.exports = 1; // new\n" });
  await repo.run();
  repo.commit();
  repo.ran();
  expect([(await repo.push("origin", "main")).code, repo.ran(), checkoutsOf(repo)]).toEqual([
    0,
    [],
    [],
  ]);
  repo.write({ "dist/one.js": "module.exports = 1;\n" });
  repo.commit({ "lib/b.js": 'module.exports = require("../dist/one.js");\n' });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push("origin", "main")).code).toBe(1);
});

test("packages among ignored output cost a push nothing, unless one was looked at", async () => {
  const repo = await observedRepo({ "dist/node_modules/b/index.js": "" });
  repo.commit();
  expect([(await repo.push()).code, repo.ran()]).toEqual([0, []]);
  repo.commit({ "test/e.test.js": 'require("fs").statSync("dist/node_modules/b/index.js");' });
  expect([(await repo.run()).code, (await repo.push()).code]).toEqual([0, 1]);
});

test("a file beside the repository is an input, which a push has only if a manifest names it", async () => {
  const repo = await observedRepo();
  const file = join(repo.outside, "x");
  const path = relative(repo.dir, file).replaceAll("\\", "/");
  const pushed = async () => (await repo.push("origin", "main")).code;
  writeFileSync(file, "good");
  repo.commit({
    "test/e.test.js": testFile("e", `assert.equal(fs.readFileSync("${path}"), "good");`),
  });
  expect((await repo.run()).code).toBe(0);
  expect(await pushed()).toBe(1);
  // With no run by hand before it, the push begins in the working tree.
  expect(await pushed()).toBe(1);

  repo.commit({ "package.json": { name: "p", config: { data: path } } });
  expect((await repo.run()).code).toBe(0);
  writeFileSync(file, "bad");
  expect(await pushed()).toBe(1);
  writeFileSync(file, "good");
  // This pass is made on a checkout's copy of the file.
  repo.write({ "dist/old.js": "" });
  expect(await pushed()).toBe(0);
  writeFileSync(file, "bad");
  expect((await repo.run(["--all"])).code).toBe(1);
});

test("a file that takes the port or the scratch file of a reused one makes all run", async () => {
  const server = createServer().listen(0);
  await once(server, "listening");
  const listens = `require("net").createServer().listen(${server.address().port}).unref().on("error", () => {});`;
  await once(server.close(), "close");
  const scratch = 'process.env.RAN + ".tmp"';
  const writes = `fs.writeFileSync(${scratch}, "");`;
  const repo = await observedRepo({
    "test/e.test.js": testFile("e", `${listens} ${writes} fs.readFileSync(${scratch});`),
  });
  // The run in between finds that the files share nothing again.
  for (const body of [listens, "", writes]) {
    repo.write({ "test/f.test.js": testFile("f", body) });
    expect((await resultOf(repo)).tests).toMatchObject({ files: 6, reused: 0 });
  }
});

test("a doc that is read by a computed path is due, and so is a variable", async () => {
  const reads =
    'if (!process.env.LAX) assert.ok(!/TODO/.test(fs.readFileSync(["REA", "DME.", "m", "d"].join(""))));';
  const repo = await observedRepo({ "test/e.test.js": testFile("e", reads) });
  repo.commit();
  await repo.push("origin", "main");
  repo.commit({ "README.md": "TODO\n" });
  expect((await repo.push("origin", "main")).code).toBe(1);
  repo.env.LAX = "1";
  expect((await repo.run()).code).toBe(0);
  delete repo.env.LAX;
  expect((await repo.push("origin", "main")).code).toBe(1);
});

test("in a new clone the tests run once for a doc, to show what they read", async () => {
  const reads = 'assert.ok(!/TODO/.test(fs.readFileSync(["REA", "DME.", "m", "d"].join(""))));';
  const files = { "test/e.test.js": testFile("e", reads), "README.md": "Fine.\n" };
  const repo = pushRepo([{ name: "test", run: "node --test" }], { files });
  repo.commit({ "README.md": "TODO\n" });
  expect((await repo.push("origin", "main")).code).toBe(1);
  repo.commit({ "README.md": "Done.\n" });
  expect((await repo.push("origin", "main")).code).toBe(0);
  repo.ran();
  repo.commit({ "docs/usage.md": "TODO\n" });
  expect((await repo.push("origin", "main")).code).toBe(0);
  expect(repo.ran()).toEqual([]);
});

test("a build that replaces its old output counts for a push, unless it read that", async () => {
  const replaces =
    'const fs = require("fs"); fs.rmSync("dist", { recursive: true, force: true }); fs.mkdirSync("dist"); fs.writeFileSync("dist/a.js", ""); fs.writeFileSync("dist/package.json", "{}"); fs.readdirSync(".");';
  const steps = [
    { name: "build", run: "node build.js", prepare: true },
    { name: "test", run: "node --test" },
  ];
  const files = {
    ".gitignore": "dist\n*.log\n",
    "build.js": replaces,
    "dist/a.js": "",
    "dist/package.json": {},
    "a.log": "",
  };
  const repo = pushRepo(steps, {
    files: { ...files, "test/a.test.js": testFile("a", 'require("../dist/a.js");') },
  });
  repo.commit({ "build.js": `${replaces} // new` });
  expect((await repo.run()).code).toBe(0);
  expect([(await repo.push()).code, repo.ran(), checkoutsOf(repo)]).toEqual([0, ["a"], []]);
  repo.commit({ "build.js": `require("./dist/a.js"); ${replaces}` });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push()).code).toBe(1);
});

test("so does one within the command, unless something looked before it", async () => {
  const build =
    'const fs = require("fs"); fs.rmSync("dist", { recursive: true, force: true }); fs.mkdirSync("dist"); fs.writeFileSync("dist/a.js", "");';
  const uses = 'require("./dist/a"); assert.ok(fs.readdirSync(".").includes("dist"));';
  const files = { ".gitignore": "dist\n", "dist/a.js": "", "a.test.js": testFile("a", uses) };
  const repo = pushRepo([{ name: "test", run: "node build.js && node --test" }], { files });
  repo.commit({ "build.js": build });
  expect((await repo.run()).code).toBe(0);
  expect([(await repo.push()).code, repo.ran(), checkoutsOf(repo)]).toEqual([0, ["a"], []]);
  const looks = 'require("assert")(require("fs").readdirSync(".").includes("dist"));';
  repo.commit({ "build.js": `${looks} ${build}` });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push()).code).toBe(1);
});

test("tests that their command compiles pass once, and again for a source's edit", async () => {
  const build =
    'const fs = require("fs"); fs.mkdirSync("dist", { recursive: true }); fs.copyFileSync("a.src", "dist/a.test.js");';
  const files = { ".gitignore": "dist\n", "dist/a.test.js": "", "build.js": build };
  const repo = pushRepo([{ name: "test", run: "node build.js && node --test dist/a.test.js" }], {
    files,
  });
  repo.commit({ "a.src": testFile("a") });
  expect([(await repo.run()).code, (await repo.run()).code]).toEqual([0, 0]);
  expect([(await repo.push()).code, repo.ran(), checkoutsOf(repo)]).toEqual([0, ["a"], []]);
  repo.write({ "a.src": "throw 1;" });
  expect((await repo.run()).code).toBe(1);
});

test("a test that looks among the command's output runs for a new source", async () => {
  const build =
    'const fs = require("fs"); fs.mkdirSync("dist"); if (fs.existsSync("lib/a.js")) fs.writeFileSync("dist/a", "");';
  const files = { ...MODULES, ".gitignore": "dist\n", "build.js": build };
  const repo = pushRepo([{ name: "test", run: "rm -rf dist && node build.js && node --test" }], {
    files,
  });
  repo.commit({ "test/e.test.js": testFile("e", 'fs.existsSync("dist/new");') });
  expect((await repo.run()).code).toBe(0);
  repo.write({ "lib/new.js": "" });
  const { dueFiles } = await resultOf(repo, ["plan"]);
  expect(dueFiles).toEqual([
    { path: "test/e.test.js", reason: "lib/new.js is new, and may be built" },
  ]);
});

test("a reused test that looks before the build keeps that from counting", async () => {
  const build = 'fs.mkdirSync("dist", { recursive: true }); fs.writeFileSync("dist/a.js", "");';
  const files = { ...MODULES, ".gitignore": "dist\n", "dist/a.js": "" };
  const repo = pushRepo([{ name: "test", run: `node --test && node -e '${build}'` }], { files });
  const looks = testFile("e", 'assert(fs.existsSync("dist/a.js"));');
  repo.commit({ "test/e.test.js": looks });
  expect((await repo.run()).code).toBe(0);
  repo.commit({ "lib/a.js": "module.exports = 1; // new\n" });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push()).code).toBe(1);
});

test("a run that pnpm's launcher started counts for a push", async () => {
  const repo = await observedRepo();
  repo.commit({ "lib/b.js": "module.exports = 1; // new\n" });
  const NODE_PATH = repo.path("node_modules/.pnpm/node_modules");
  expect((await repo.run([], { env: { NODE_PATH } })).code).toBe(0);
  repo.ran();
  expect([(await repo.push()).code, repo.ran()]).toEqual([0, []]);
});

test("a check that reads old build output gets the build first, until git has that file", async () => {
  const repo = pushRepo([{ name: "test", run: "node --test" }], {
    files: {
      ".gitignore": "dist\n",
      "package.json": { scripts: { build: "mkdir -p dist && cp lib/a.js dist/" } },
      "lib/a.js": "module.exports = 1;\n",
      "a.test.js": testFile("a", 'assert.equal(require("./dist/a.js"), 1);'),
    },
  });
  repo.write({ "dist/a.js": "module.exports = 1;\n", "lib/a.js": "module.exports = 2;\n" });
  const { checks } = await repo.json();
  expect(checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "build passed",
    "test failed",
  ]);
  repo.git("add", "--force", "dist/a.js");
  expect((await repo.json(["plan"])).checks.map(({ name }) => name)).toEqual(["test"]);
});

test("a pass on what a build made of an ignored file does not count for a push", async () => {
  const steps = [
    { name: "build", run: "mkdir -p dist && cp lib/* dist/", prepare: true },
    { name: "test", run: "node --test" },
  ];
  const files = { ".gitignore": "dist\nlocal.js\n", "lib/a.js": "" };
  const repo = pushRepo(steps, { files });
  repo.commit({ "a.test.js": testFile("a", 'require("./dist/local.js");') });
  repo.write({ "lib/local.js": "" });
  expect((await repo.run()).code).toBe(0);
  expect((await repo.push("origin", "main")).code).toBe(1);
});

test("a doc or an ignored setting that reaches a check with a build is seen", async () => {
  const steps = [
    { name: "build", run: "node build.js", prepare: true },
    { name: "test", run: "node --test" },
  ];
  const reads = 'for (const it of ["dist", ".env"]) assert.ok(!/TODO/.test(fs.readFileSync(it)));';
  const files = {
    ".gitignore": "dist\n.env\n",
    "build.js": 'require("fs").copyFileSync(["REA", "DME.", "m", "d"].join(""), "dist");',
  };
  const repo = pushRepo(steps, { files });
  repo.write({ "a.test.js": testFile("a", reads), "README.md": "", ".env": "" });
  expect((await resultOf(repo)).status).toBe("passed");
  expect((await resultOf(repo)).status).toBe("cached");
  expect((await resultOf(repo.write({ ".env": "TODO" }))).status).toBe("failed");
  expect((await resultOf(repo.write({ ".env": "" }))).status).toBe("passed");
  expect((await resultOf(repo.write({ "README.md": "TODO" }))).status).toBe("failed");
});

test("a check that passes only unobserved is found out once", async () => {
  const fussy = 'assert.ok(!require("util").types.isProxy(process.env));';
  const repo = await observedRepo({ "test/e.test.js": testFile("e", fussy) });
  repo.write({ "lib/b.js": "module.exports = 1; // new\n" });
  expect([(await resultOf(repo)).status, repo.ran().length]).toEqual(["passed", 5]);
});

test("pytest's files that share objects or an edited package are judged as in a whole run", async (context) => {
  needProgram(context, "/usr/bin/python3", ["-c", "import pytest"]);
  const file = (body) => `import app, lib\ndef test(): ${body}\n`;
  const site = "env/site-packages";
  const files = {
    ".gitignore": "env\n__pycache__\n",
    "pytest.ini": `[pytest]\npythonpath = . ${site}\n`,
    "app.py": "SEEN = []\n",
    [`${site}/lib.py`]: "OK = True\n",
    [`${site}/lib-1.dist-info/RECORD`]: "",
    "test_a.py": file("pass"),
    "test_b.py": file("assert not app.SEEN"),
  };
  const repo = pushRepo([{ name: "test", run: "/usr/bin/python3 -m pytest" }], { files });
  const after = (edits) => resultOf(repo.write(edits));
  expect((await after({ "app.py": "SEEN = [] # new\n" })).status).toBe("passed");
  // A file begins to leave something behind.
  expect((await after({ "test_a.py": file("app.SEEN.append(1)") })).status).toBe("failed");
  const alone = { "test_c.py": "def test(): pass\n" };
  expect((await after({ "test_b.py": file("assert app.SEEN"), ...alone })).status).toBe("passed");
  // A new file comes upon it.
  expect((await after({ "test_d.py": file("assert not app.SEEN") })).status).toBe("failed");
  expect((await after({ "test_d.py": file("pass") })).tests).toMatchObject({
    failed: 0,
    reused: 1,
  });
  // The file that another one leans on is gone.
  expect((await after({ "test_a.py": null })).status).toBe("failed");
  expect((await after({ "test_b.py": file("pass") })).status).toBe("passed");
  expect((await after({ [`${site}/lib.py`]: "raise ImportError\n" })).status).toBe("failed");
});

test("a sampled file that fails voids the receipts", async () => {
  const ticking = 'assert.ok(!fs.fstatSync(fs.openSync(process.env.RAN + ".stop", "a")).size);';
  const files = Object.fromEntries(
    ["b", "c", "d"].map((it) => [`test/${it}.test.js`, testFile(it, ticking)]),
  );
  const repo = await observedRepo(files);
  repo.write({ "lib/a.js": "module.exports = 1; // newer\n" });
  writeFileSync(`${repo.env.RAN}.stop`, "x");
  const { warnings, code } = await repo.json();
  expect([code, warnings.join()]).toEqual([
    1,
    expect.stringContaining("receipts of test are void"),
  ]);
  expect((await resultOf(repo)).tests).toMatchObject({ failed: 3, reused: 0 });
});

test('with "observe": false, any change runs all', async () => {
  const repo = await observedRepo({}, { observe: false });
  await repo.write({ "notes.txt": "todo\n" }).run();
  expect(repo.ran()).toHaveLength(4);
});
