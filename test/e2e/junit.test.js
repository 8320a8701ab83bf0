import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { gatedRepo, home, noted } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";

/** The one that Debian's python3-junitparser is for. */
const PYTHON = "/usr/bin/python3";
const READER = `
import json, sys, junitparser
[suite] = junitparser.JUnitXml.fromfile(sys.argv[1])
cases = {}
for case in suite:
    cases[case.name] = {"kind": "passed", "step": case.classname}
    for it in case.result:
        cases[case.name].update(kind=type(it).__name__.lower(), message=it.message, text=it.text)
print(json.dumps({"cases": cases, "counts": [suite.tests, suite.failures, suite.errors, suite.skipped]}))`;
const FILE = "reports/deep/junit.xml";
const JUNIT = ["--junit", FILE];

beforeEach((context) => needProgram(context, PYTHON, ["-c", "import junitparser"]));

const read = (repo) => JSON.parse(execFileSync(PYTHON, ["-c", READER, repo.path(FILE)]));
const kinds = (repo) => Object.entries(read(repo).cases).map(([name, it]) => `${name} ${it.kind}`);

test("a real parser reads every kind of result, whatever the names and output hold", async () => {
  const name = `<a b="c">&amp;'\u0001\ud800`;
  const output = Buffer.concat([
    Buffer.from("\x1b[31mred\x1b[0m \0\x08\ufffe ]]> </failure><!-- &lt; $& 😀\r\n"),
    Buffer.of(0xff, 0xed, 0xa0, 0x80),
  ]);
  const steps = [
    { name: "group", parallel: [noted("true")] },
    { name, run: "cat output; exit 2" },
    { name: "absent", run: "no-such-program" },
    noted("gpu", "true", { requires: { env: ["NO_SUCH_VARIABLE"] } }),
  ];
  const repo = gatedRepo(steps, { files: { output } });
  expect((await repo.run([...JUNIT, "--keep-going"])).code).toBe(2);
  const { cases, counts } = read(repo);
  expect(counts).toEqual([4, 1, 1, 1]);
  expect(cases).toMatchObject({
    true: { kind: "passed", step: "group" },
    absent: { kind: "error" },
    gpu: { kind: "skipped", message: expect.stringMatching(/^uncovered/) },
  });
  expect(cases[`<a b="c">&amp;'\\u0001\\ud800`]).toMatchObject({
    kind: "failure",
    message: "exited with 2",
    text: `$ cat output; exit 2\nred \\u0000\\u0008\\ufffe ]]> </failure><!-- &lt; $& 😀\n${"\ufffd".repeat(4)}`,
  });
});

test("a flood keeps its start and its end", async () => {
  const repo = gatedRepo([{ name: "test", run: "seq 500000; exit 1" }]);
  await repo.run([...JUNIT, "--quiet"]);
  expect(read(repo).cases.test.text).toMatch(/exit 1\n1\n2\n.*bytes are cut.*\n500000$/s);
  expect(statSync(repo.path(FILE)).size).toBeLessThan(110_000);
});

test("the file in the working tree is no change: not stale, cached, then skipped", async () => {
  const repo = gatedRepo([noted("test")]);
  repo.publish();
  for (const status of ["passed", "cached"]) {
    const verdict = await repo.json(JUNIT);
    expect(verdict).toMatchObject({ code: 0, changes: [], warnings: [], checks: [{ status }] });
    expect(kinds(repo)).toEqual(["test passed"]);
  }
  await repo.write({ "README.md": "words\n" }).run(JUNIT);
  expect(kinds(repo)).toEqual(["test skipped"]);
});

test("an old green file survives no error, interruption or kill", async () => {
  const repo = gatedRepo([{ name: "test", run: "echo under' 'way; sleep 600" }]);
  const green = () => repo.write({ [FILE]: "<testsuites/>" });
  for (const args of [["--typo"], ["--timeout", "soon"], ["--config", "absent.json"]]) {
    await green().run([...JUNIT, ...args]);
    expect(kinds(repo), `${args}`).toEqual(["verify error"]);
  }
  async function end(signal) {
    const gate = green().start(JUNIT);
    await gate.printed(/under way/);
    gate.kill(signal);
    await gate.done;
  }
  await end("SIGTERM");
  expect(kinds(repo)).toEqual(["test skipped", "verify error"]);
  await end("SIGKILL");
  expect(existsSync(repo.path(FILE))).toBe(false);
});

test("a path that cannot be written is an error, before the run or after it", async () => {
  const repo = gatedRepo([noted("test", "rm -r reports; touch reports")]);
  for (const path of ["src", "src/a.js/junit.xml", ""]) {
    const verdict = await repo.json(["--junit", path]);
    expect(verdict).toMatchObject({ code: 64, reason: expect.stringMatching(/cannot be written/) });
  }
  expect([repo.ran(), repo.read("src/a.js")]).toEqual([[], "ok\n"]);
  expect(await repo.json(JUNIT)).toMatchObject({ code: 64, checks: [{ status: "passed" }] });
});

test("the API writes it, relative to cwd", async () => {
  const { verify } = createRequire(join(home, "index.js"))("verify-gate");
  const repo = gatedRepo([{ name: "test", run: "echo broken; exit 1" }]);
  const seen = [];
  await verify({ cwd: repo.dir, junit: FILE, onEvent: ({ kind }) => seen.push(kind) });
  expect(read(repo).cases.test.text).toMatch(/\nbroken$/);
  expect(seen).toContain("output");
});
