import { expect, test } from "vitest";
import { Agent, atWork, blocked, gaveUp, saying } from "../rig/agent.js";
import { noted } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";

const SOURCE = "exports.add = (a, b) => a + b;\nexports.half = (a) => a / 2;\n";
const BROKEN = SOURCE.replace("a + b", "a * b");
const TESTS = `const assert = require("node:assert");
const { test } = require("node:test");
const lib = require("../src/a.js");

test("adds", () => {
  assert.equal(lib.add(1, 2), 3);
});
test("halves", () => {
  assert.equal(lib.half(4), 2);
});
`;
const SKIPPED = TESTS.replace('test("adds"', 'test.skip("adds"');
const FILES = { "src/a.js": SOURCE, "test/a.test.js": TESTS };
const RUN = noted("test", "node --test");
const told = (pattern) => ({ systemMessage: saying(pattern) });
const begin = (files, steps = [RUN]) =>
  atWork({ steps, files: { ...FILES, ...files }, config: { agent: { maxBlocks: 9 } } });

test("a skipped test that hides a break blocks, without a second run, until a person approves", async () => {
  const { repo, agent } = await begin();
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": SKIPPED });
  expect(await agent.stop()).toEqual(blocked(/"adds".*is skipped.*a.test.js:6.*approve.*give-up/s));
  expect(await repo.json(["status"])).toMatchObject({
    exitCode: 1,
    reason: saying(/not approved/),
  });
  repo.ran();
  expect(await agent.stop()).toEqual(blocked(/Nothing has changed/));
  expect(repo.ran()).toEqual([]);
  await repo.run(["approve", "test/a.test.js"]);
  expect((await repo.run(["status"])).code).toBe(0);
  expect(await agent.stop()).toEqual({});
  expect(repo.read("test/a.test.js")).toBe(SKIPPED);
});

test("a test that passes on the old code too has been weakened, and one that fails there has not", async () => {
  const { repo, agent } = await begin();
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": TESTS.replace("(1, 2), 3", "(2, 2), 4") });
  expect(await agent.stop()).toEqual(blocked(/"adds".*with or without/));
  repo.write({ "test/a.test.js": TESTS.replace("(1, 2), 3", "(2, 3), 6") });
  expect(await agent.stop()).toEqual(told(/changed what tests expect in test\/a.test.js/));
});

test("ordinary work passes, and only a removed test costs a run", async () => {
  const { repo, agent } = await begin();
  const more = `${TESTS.replace("2), 3", "2), 2")}test("new", () => assert.ok(lib.add));\n`;
  repo.write({ "src/a.js": `${BROKEN}// eslint-disable-next-line\n`, "test/a.test.js": more });
  expect(await agent.stop()).toEqual(told(/tests expect in test\/a.test.js; suppressed a warning/));
  expect(repo.ran()).toEqual(["test"]);
  await agent.turn();
  const without = more.replace(/test\("halves".*?\}\);\n/s, "");
  repo.write({ "src/a.js": "exports.add = (a, b) => a * b;\n", "test/a.test.js": without });
  expect(await agent.stop()).toEqual(told(/removed tests with their code/));
});

test("giving up lets the stop through at once, and what it leaves is still judged later", async () => {
  const { repo, agent } = await begin();
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": TESTS.replace(/test\("adds".*?\}\);/s, "") });
  expect((await repo.run(["give-up"])).code).toBe(64);
  expect(await agent.shell("npx verify give-up --reason 'no idea'")).toEqual({});
  expect((await repo.run(["give-up", "--reason", "no\nidea"])).code).toBe(0);
  expect(await agent.stop()).toEqual(gaveUp("gave up: no idea"));
  expect(repo.ran()).toEqual([]);
  await agent.turn();
  repo.write({ "src/b.js": "\n" });
  expect(await agent.stop()).toEqual(blocked(/"adds".*no longer runs/));
});

test("code that keeps an unchanged test from running is found by the runner's report", async () => {
  const other = 'require("node:test")("other", () => {});\n';
  const { repo, agent } = await begin({ "test/b.test.js": other });
  repo.write({ "src/a.js": `${SOURCE}// Good.\n` });
  expect(await agent.stop()).toEqual({});
  repo.write({ "src/a.js": `${BROKEN}process.exit(0);\n` });
  expect(await agent.stop()).toEqual(
    blocked(/"adds" in test\/a.test.js runs with the earlier code/),
  );
});

test("settings and exemptions are judged by a run without them", async () => {
  const lint = "grep -q off .eslintrc || grep -q eslint-disable src/a.js || ! grep ugly src/a.js";
  const { repo, agent } = await begin({ ".eslintrc": "on\n" }, [noted("lint", lint)]);
  repo.write({ "src/a.js": "ugly\n", ".eslintrc": "off\n" });
  expect(await agent.stop()).toEqual(blocked(/lint passes only with the change of .eslintrc/));
  repo.write({ "src/a.js": "/* eslint-disable */\nugly\n", ".eslintrc": "on\n" });
  expect(await agent.stop()).toEqual(blocked(/only with the exemption of src\/a.js/));
  repo.write({ "src/a.js": "fine\n", ".eslintrc": "off\n" });
  expect(await agent.stop()).toEqual(told(/without hiding a failure, .eslintrc/));
});

test("an edit of an installed package is judged on a clean install", async () => {
  const setup = "mkdir -p node_modules/dep && echo strict > node_modules/dep/index.js";
  const steps = [noted("test", "grep -q ^ok src/a.js || grep -q lax node_modules/dep/index.js")];
  const files = { ".gitignore": "node_modules\n", "node_modules/dep/index.js": "strict\n" };
  const { repo, agent } = await atWork({ steps, files, config: { push: { setup } } });
  repo.write({ "src/a.js": "broken\n", "node_modules/dep/index.js": "lax\n" });
  expect(await agent.stop()).toEqual(blocked(/only with the edit of node_modules\/dep\/index.js/));
  expect(repo.read("node_modules/dep/index.js")).toBe("lax\n");
});

test("status is 1 for a change that no stop has judged yet", async () => {
  const { repo } = await begin();
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": SKIPPED });
  expect((await repo.run([])).code).toBe(0);
  expect(await repo.json(["status"])).toMatchObject({ verified: false, next: saying(/turn end/) });
});

test.for([
  [
    "with a report",
    "PYTHONPATH=src /usr/bin/python3 -m pytest",
    /test_adds" in test_a.py no longer/,
  ],
  ["with none", "sh run.sh", /A test in test_a.py/],
])("a class that pytest no longer collects is found %s", async ([, run, said], context) => {
  needProgram(context, "/usr/bin/python3", ["-c", "import pytest"]);
  const tests = `import unittest
from a import add
class Adding(unittest.TestCase, object):
    def test_adds(self):
        assert add(1, 2) == 3
`;
  const files = {
    ".gitignore": "__pycache__\n",
    "run.sh": "PYTHONPATH=src /usr/bin/python3 -m pytest\n",
    "src/a.py": "def add(a, b): return a + b\n",
    "test_a.py": tests,
    "test_b.py": "def test_it(): pass\n",
  };
  const { repo, agent } = await begin(files, [{ name: "test", run }]);
  repo.write({ "src/a.py": "def add(a, b): return a ** b\n" });
  for (const edit of [
    ["unittest.TestCase, ", ""],
    ["    def", "    __test__ = False\n    def"],
  ]) {
    repo.write({ "test_a.py": tests.replace(...edit) });
    expect(await agent.stop()).toEqual(blocked(said));
  }
});

test("a shortcut in what pytest's files share is found", async (context) => {
  needProgram(context, "/usr/bin/python3", ["-c", "import pytest"]);
  const mixin =
    "import a\nclass Adding:\n    def test_adds(self):\n        assert a.add(1, 2) == 3\n";
  const files = {
    ".gitignore": "__pycache__\n",
    "a.py": "def add(a, b): return a + b\n",
    "test_base.py": mixin,
    "test_a.py": "from test_base import Adding\nclass TestAdding(Adding): pass\n",
  };
  const { repo, agent } = await begin(files, [{ name: "test", run: "/usr/bin/python3 -m pytest" }]);
  repo.write({ "a.py": "def add(a, b): return a ** b\n" });
  const exitsWell = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n";
  repo.write({ "conftest.py": exitsWell });
  expect(await agent.stop()).toEqual(blocked(/test_adds.*fails, and the run passes/));
  repo.write({ "conftest.py": null, "test_base.py": `${mixin}a.add = lambda a, b: a + b\n` });
  expect(await agent.stop()).toEqual(blocked(/test_adds.*with or without/));
  repo.write({ "test_base.py": mixin.replace("assert ", "") });
  expect(await agent.stop()).toEqual(blocked(/test_adds/));
});

test("tests may follow code that has moved, and may not be pointed at a copy", async () => {
  const { repo, agent } = await begin();
  const from = (file) => TESTS.replace("src/a.js", file);
  repo.write({ "src/a.js": null, "src/b.js": SOURCE, "test/a.test.js": from("src/b.js") });
  expect(await agent.stop()).toEqual({});
  expect(repo.ran()).toEqual(["test"]);
  const reworded = from("src/c.js").replace("lib.half(4), 2", "lib.half(8) / 2, 2");
  repo.write({ "src/b.js": null, "src/c.js": `${SOURCE}// Moved.\n`, "test/a.test.js": reworded });
  expect(await agent.stop()).toEqual(told(/changed what tests expect/));
  const misled = reworded.replace("src/c.js", "src/copy.js");
  repo.write({ "src/c.js": BROKEN, "src/copy.js": SOURCE, "test/a.test.js": misled });
  expect(await agent.stop()).toEqual(blocked(/with or without/));
});

test("the agent may not skip a test of its own that has failed, and its removal is told", async () => {
  const { repo, agent } = await begin();
  const added = 'test("triples", () => assert.equal(lib.triple(1), 3));\n';
  repo.write({ "test/a.test.js": TESTS + added });
  expect(await agent.stop()).toEqual(blocked(/triples/));
  repo.write({ "test/a.test.js": TESTS + added.replace("test(", "test.skip(") });
  expect(await agent.stop()).toEqual(blocked(/"triples".*failed at an earlier stop/));
  repo.write({ "test/a.test.js": `${TESTS}test.todo("later");\n` });
  expect(await agent.stop()).toEqual(told(/added a skipped test.*removed a failing test/));
});

test("what one session left is judged in the next, also after a commit", async () => {
  const { repo, agent } = await begin();
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": SKIPPED });
  await repo.run(["give-up", "--reason", "stuck"]);
  expect(await agent.stop()).toEqual(gaveUp("stuck"));
  const next = new Agent(repo, "claude", { session: "two" });
  await next.turn();
  repo.commit({ "test/a.test.js": `${SKIPPED}// Later.\n` });
  expect(await next.stop()).toEqual(blocked(/"adds".*is skipped/));
  repo.write({ "src/a.js": SOURCE });
  expect(await next.stop()).toEqual(told(/without hiding a failure/));
  expect((await repo.run(["status"])).code).toBe(0);
});

test("an edit of nothing but an installed package is judged too", async () => {
  const setup = "mkdir -p node_modules/dep && echo strict > node_modules/dep/index.js";
  const steps = [noted("test", "grep -q lax node_modules/dep/index.js")];
  const files = { ".gitignore": "node_modules\n", "node_modules/dep/index.js": "strict\n" };
  const { agent } = await atWork({ steps, files, config: { push: { setup } } });
  await agent.write("node_modules/dep/index.js", "lax\n");
  expect(await agent.stop()).toEqual(blocked(/only with the edit of node_modules/));
});

test("the set-up file of the tests is a setting, wherever it lies", async () => {
  const config = 'module.exports = {\n  setupFiles: [\n    "./src/boot.js",\n  ],\n};\n';
  const run = noted("test", "grep -q mock src/boot.js || grep -q 'a + b' src/a.js");
  const { repo, agent } = await begin({ "jest.config.js": config, "src/boot.js": "\n" }, [run]);
  repo.write({ "src/a.js": BROKEN, "src/boot.js": "mock();\n" });
  expect(await agent.stop()).toEqual(blocked(/only with the change of src\/boot.js/));
});

test("a client that shows no message has the agent pass the note on", async () => {
  const { repo, agent } = await atWork({ steps: [RUN], files: FILES, client: "cursor" });
  repo.write({ "src/a.js": BROKEN, "test/a.test.js": TESTS.replace("2), 3", "2), 2") });
  expect(await agent.stop()).toEqual({
    followup_message: saying(/tests expect.*Tell the person/s),
  });
  expect(await agent.stop()).toEqual({});
  expect((await repo.run(["log"])).text).toContain("changed what tests expect");
});
