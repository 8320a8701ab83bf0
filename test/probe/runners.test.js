import { dirname, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { installTools } from "../rig/tools.js";
import { ODD_NAME, project, UNSEEN } from "./rig.js";

const PROGRAMS = dirname(await installTools());
const NODE_TEST = 'const { describe, it, before } = require("node:test");';

const RUNNERS = [
  { name: "node:test", line: "node --test --test-reporter=tap test/*.js", head: NODE_TEST },
  { name: "tsx", line: "tsx --test --test-reporter=tap test/*.js", head: NODE_TEST },
  {
    name: "Vitest",
    line: "vitest run --globals",
    head: "const before = beforeAll;",
    modules: resolve("node_modules"),
    config: {
      "vitest.config.mjs":
        'export default { cacheDir: ".cache", test: { retry: 1, reporters: ["tap-flat"] } };',
    },
    retries: true,
  },
  {
    name: "Jest",
    line: "jest -i --verbose",
    head: "const before = beforeAll; jest.retryTimes(1);",
    retries: true,
  },
  { name: "Jest's workers", line: "jest -w 2 --no-cache", head: "const before = beforeAll;" },
  { name: "Mocha", line: "mocha --retries 1", head: "", retries: true, stopsAtLoad: true },
  { name: "Mocha's workers", line: "mocha -p -j 2 --no-warnings", head: "" },
];

const steady = (text) => text.replace(/[\d.]+ ?m?s\b|duration_ms.*/g, "").replace(/ \(\)/g, "");

describe.each(RUNNERS)(
  "$name",
  ({ name, line, head, modules = PROGRAMS, config, retries, stopsAtLoad }) => {
    const files = {
      ...config,
      "lib.js": 'exports.boom = () => {\n  throw new TypeError("\\x1b[31mboom\\x1b[0m");\n};',
      "test/a.test.js": `${head} let tries = ${retries ? 0 : 1};
      describe("outer", () => {
        it("passes", () => { ${UNSEEN} });
        it(${JSON.stringify(ODD_NAME)}, () => {
          require("../lib.js").boom();
        });
        it.skip("skipped", () => {});
        it("wavers", () => { if (tries++ === 0) throw new Error("once"); });
      });`,
      "test/a.test.js.test.js": `${head} it("other", () => {});`,
    };

    test("reports each test, and its command runs just the one that failed", () => {
      const { run, rerun } = project(files, modules);
      const result = run(line);
      expect(result.names("passed")).toEqual(["other", "outer > passes", "outer > wavers"]);
      expect(result.names("skipped")).toEqual(["outer > skipped"]);
      expect(result.having("failed")).toMatchObject([
        {
          name: `outer > ${ODD_NAME}`,
          file: "test/a.test.js",
          line: 5,
          message: expect.stringMatching(/^TypeError: boom\nat .*lib\.js:2$/),
        },
      ]);
      expect(result.entries.filter((it) => it.flaky).map((it) => it.name)).toEqual(
        retries ? ["outer > wavers"] : [],
      );
      expect([result.status, result.isWhole, result.having("fault")]).toEqual([1, true, []]);

      const again = rerun(result, result.having("failed"));
      expect([again.names("failed"), again.names("passed")]).toEqual([[`outer > ${ODD_NAME}`], []]);
    });

    test("runs only the requested files, and prints what it prints without the probe", () => {
      const { run } = project(files, modules);
      const one = run(line, ["test/a.test.js.test.js", "lib.js"]);
      expect([one.status, one.names("passed"), one.isWhole]).toEqual([0, ["other"], true]);
      const none = run(line, ["test/a.test"]);
      expect([none.status, none.names("passed")]).toEqual([0, []]);
      if (name.endsWith("workers")) return;
      const only = project(
        { ...files, "test/a.test.js": files["test/a.test.js.test.js"] },
        modules,
      );
      const lines = ({ stdout, stderr }) =>
        steady(stdout + stderr)
          .replace(/^Time:.*/m, "")
          .split("\n")
          .sort();
      expect(lines(only.run(line))).toEqual(lines(only.bare(line)));
    });

    test("a file that does not load, and a hook that fails, are failures with a place", () => {
      const hook = `${head} describe("s", () => {\n before(() => { throw new Error("no database"); });\n it("t", () => {}); });`;
      const result = project(
        {
          ...config,
          "test/hook.test.js": hook,
          "test/load.test.js": '\n\nthrow new Error("no load");',
        },
        modules,
      ).run(line);
      const found = [...result.having("fault"), ...result.having("failed")].map(
        ({ file, line, message }) => `${file}:${line} ${message.replace("Error: ", "")}`,
      );
      expect(found.sort()).toEqual([
        ...(stopsAtLoad ? [] : ["test/hook.test.js:2 no database"]),
        "test/load.test.js:3 no load",
      ]);
      expect(result.isWhole).toBe(!stopsAtLoad);
    });
  },
);

test("node:test: a plain script reports, with subtests, todo and a stray error", () => {
  const script = `const test = require("node:test");
    test("outer", async (t) => { await t.test("inner", () => { throw "text"; }); });
    test("later", { todo: true }, () => { throw new Error("todo"); });
    test("leaks", () => { ${UNSEEN} setTimeout(() => { throw new Error("stray"); }); });`;
  const result = project({ "t.js": script }).run("node t.js");
  expect(result.having("failed")).toMatchObject([
    { name: "outer > inner", id: "outer", line: 2, message: "text" },
  ]);
  expect([result.names("skipped"), result.names("fault")]).toEqual([
    ["later"],
    ["unhandled error"],
  ]);
  expect(result.isWhole).toBe(true);
});

test("node:test: a file without tests is no test, and a helper's test belongs to its caller", () => {
  const { entries } = project({
    "empty.test.js": "// To do",
    "gutted.test.js": 'require("node:test");',
    "plain.test.js": 'require("node:assert").ok(true);',
    "helper.js": 'require("node:test")("shared", () => {});',
    "b.test.js": 'require("./helper.js");',
  }).run("node --test");
  expect(entries.slice(1)).toEqual([
    { kind: "test", status: "passed", name: "shared", file: "b.test.js" },
    { kind: "test", status: "passed", name: "plain.test.js", file: "plain.test.js" },
    { kind: "end" },
  ]);
});

test("Jest: a coverage threshold is a fault, but not of a run of a few files", () => {
  const { run } = project(
    {
      "package.json": JSON.stringify({
        jest: { coverageThreshold: { global: { functions: 100 } } },
      }),
      "lib.js": "exports.unused = () => {};",
      "a.test.js": 'require("./lib.js"); it("t", () => {});',
    },
    PROGRAMS,
  );
  expect(run("jest --coverage").names("fault")).toEqual(["coverage"]);
  expect(run("jest --coverage", ["a.test.js"]).status).toBe(0);
});

test.each(["", "env -u VERIFY_REPORT "])(
  "%svitest does not use a module cache that its config turns on",
  (start) => {
    const cache = '{ fsModuleCache: true, fsModuleCachePath: ".modules" }';
    const { run } = project(
      {
        "vitest.config.mjs": `export default { cacheDir: ".cache", test: { ...${cache}, experimental: ${cache} } };`,
        "a.test.js": `import { v } from "./v"; import fs from "node:fs";
        it("t", () => { fs.writeFileSync("v.js", "export const v = 2;"); expect(v).toBe(1); });`,
        "v.ts": "export const v = 1;",
      },
      process.env.TESTS_MODULES,
    );
    const line = `${start}vitest run --globals`;
    expect([run(line).status, run(line).status]).toEqual([0, 1]);
  },
);
