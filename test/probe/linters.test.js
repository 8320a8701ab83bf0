import { dirname } from "node:path";
import { expect, test } from "vitest";
import { tscReport } from "../../src/tools/node/tsc-report.js";
import { installTools } from "../rig/tools.js";
import { project } from "./rig.js";

const PROGRAMS = dirname(await installTools());

test("ESLint reports errors, and warnings only where they make it fail", () => {
  const { run, bare, rerun } = project(
    {
      "my.config.mjs": 'export default [{ rules: { "no-debugger": "error", "no-var": "warn" } }];',
      "<a> 'b'.js": "var a;\ndebugger;\n",
    },
    PROGRAMS,
  );
  const line = "eslint -c my.config.mjs .";
  const result = run(line);
  expect([result.places("fault"), result.isWhole]).toEqual([["<a> 'b'.js:2"], true]);
  expect(result.stdout).toBe(bare(line).stdout);
  expect(rerun(result, result.having("fault")).names("fault")).toEqual(["no-debugger"]);
  expect(run(`${line} --max-warnings 0`).names("fault")).toEqual(["no-debugger", "no-var"]);
});

test.each(["--check", "-l"])("Prettier %s reports unformatted files and syntax errors", (mode) => {
  const { run, bare } = project({
    "a b.js": "a  ( )",
    "bad.js": "\nlet = = 1",
    "good.js": "a();\n",
  });
  const line = `prettier ${mode} "*.js"`;
  const { places, isWhole, status, stdout, stderr } = run(line);
  expect([places("fault"), isWhole]).toEqual([["a b.js:undefined", "bad.js:2"], true]);
  expect(bare(line)).toMatchObject({ status, stdout, stderr });
});

test("a process that is no tool reports nothing, and one whose channel is gone still works", () => {
  const { run } = project({ "a.test.js": 'require("node:test")("t", () => {});' });
  expect(run("node -p 1")).toMatchObject({ stdout: "1\n", entries: [] });
  expect(run("VERIFY_REPORT=gone node --test")).toMatchObject({ status: 0, entries: [] });
});

test("an engine's tasks get no folder to report in", () => {
  const { run } = project(
    {
      "package.json": '{"name":"a"}',
      "nx.json": "{}",
      "project.json": JSON.stringify({
        name: "a",
        targets: { show: { command: 'echo "<$VERIFY_REPORT>"' } },
      }),
    },
    PROGRAMS,
  );
  const { stdout, entries } = run("NX_DAEMON=false NX_NO_CLOUD=true nx run a:show");
  expect(stdout).toContain("\n<>");
  expect(entries[0]).toMatchObject({ tool: "nx", isPartial: true });
});

test("a tool that a script of the project starts is not taken for the whole check", () => {
  const { run } = project({
    "harness.js": 'require("node:child_process").spawnSync("node", ["--test"]);',
    "a.test.js": 'require("node:test")("t", () => {});',
  });
  const { entries, names } = run("node harness.js", []);
  expect([entries[0].isPartial, names("passed")]).toEqual([true, ["t"]]);
});

test("TypeScript 5 needs no probe: the lines of a build are read", () => {
  const compilerOptions = { composite: true, types: [], lib: ["es5"], skipLibCheck: true };
  const { cwd, run } = project(
    {
      "tsconfig.json": JSON.stringify({ files: [], references: [{ path: "lib" }] }),
      "lib/tsconfig.json": JSON.stringify({ compilerOptions }),
      "lib/a.ts": '\nexport const a: number = "<b>";',
    },
    PROGRAMS,
  );
  const entries = [];
  const reader = tscReport.read({ args: ["-b"], cwd, add: (entry) => entries.push(entry) });
  for (const line of run("tsc -b").stdout.split("\n")) reader.line(line);
  expect(entries.slice(1)).toMatchObject([{ name: "TS2322", file: "lib/a.ts", line: 2 }]);
});
