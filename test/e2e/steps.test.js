import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gatedRepo, noted, statuses } from "../rig/gate.js";
import { puppet } from "../rig/puppet.js";

test("steps run in order, and the first failure stops the rest with its own status", async () => {
  const repo = gatedRepo([noted("format"), noted("lint", "echo oops; exit 3"), noted("test")]);
  const verdict = await repo.json();
  expect(repo.ran()).toEqual(["format", "lint"]);
  expect(verdict).toMatchObject({
    schema: 1,
    outcome: "failed",
    exitCode: 3,
    code: 3,
    partial: false,
  });
  expect(statuses(verdict)).toEqual({ format: "passed", lint: "failed", test: "pending" });
  expect(repo.read(verdict.checks[1].log)).toBe("oops\n");
});

test("a failure ends with the check, its log and a command that re-runs only that", async () => {
  const repo = gatedRepo([noted("format"), noted("my lint", "exit 1")]);
  const { stdout } = await repo.run();
  expect(stdout).toMatch(/Log: \/.*\/runs\/.*\.log/);
  repo.ran();
  const command = /Next: (.*)/.exec(stdout)[1];
  expect((await repo.spawn("sh", ["-c", command]).done).code).toBe(1);
  expect(repo.ran()).toEqual(["my lint"]);
});

test.each([
  ["exit 64", 1],
  ["exit 69", 1],
  ["exit 75", 1],
  ["exit 78", 1],
  ["exit 124", 1],
  ["exit 130", 1],
  ["exit 255", 255],
  ["kill -KILL $$", 1],
  ["no-such-tool", 69],
  ["./src/a.js", 69],
])("a check that does `%s` makes the gate exit with %i", async (run, code) => {
  const verdict = await gatedRepo([{ name: "test", run }]).json();
  expect(verdict).toMatchObject({
    code,
    exitCode: code,
    outcome: code === 69 ? "error" : "failed",
  });
});

test("--keep-going runs everything and exits with the first failure's status", async () => {
  const repo = gatedRepo([noted("a", "exit 2"), noted("b", "exit 3"), noted("c")]);
  const verdict = await repo.json(["--keep-going"]);
  expect(statuses(verdict)).toEqual({ a: "failed", b: "failed", c: "passed" });
  expect(verdict.code).toBe(2);
});

test("a group's checks overlap, and the first failure cancels the rest", async () => {
  const [one, two] = [await puppet(), await puppet()];
  const parallel = [
    { name: "one", run: one.command },
    { name: "two", run: two.command },
  ];
  const result = gatedRepo([{ name: "types", parallel }, noted("test")]).json();
  const [first, second] = [await one.next(), await two.next()];
  second.exit(2);
  await first.gone;
  expect(statuses(await result)).toEqual({ one: "cancelled", two: "failed", test: "pending" });
  expect((await result).code).toBe(2);
});

test("output comes while the check runs, as whole named lines inside a group", async () => {
  const slow = await puppet();
  const parallel = [{ name: "slow", run: slow.command }, noted("quick")];
  const gate = gatedRepo([{ name: "types", parallel }]).start();
  const running = await slow.next();
  running.tell('process.stdout.write("half ")');
  running.tell('process.stdout.write("a line\\n")');
  await gate.printed(/slow.*half a line/);
  running.exit(0);
  expect((await gate.done).code).toBe(0);
});

test("a script may write to /dev/stderr, and its output keeps its order", async () => {
  const repo = gatedRepo([{ name: "test", run: "echo 1 && echo 2 > /dev/stderr && echo 3" }]);
  const verdict = await repo.json();
  expect(repo.read(verdict.checks[0].log)).toBe("1\n2\n3\n");
});

test("--quiet shows the output of failing checks only", async () => {
  const steps = [noted("a", "echo $((100+1))"), noted("b", "echo $((200+2)); exit 1")];
  const { text } = await gatedRepo(steps).run(["--quiet"]);
  expect(text).not.toMatch(/^101$/m);
  expect(text).toMatch(/^202$/m);
});

describe("focused runs", () => {
  const steps = [
    noted("lint"),
    noted("build", "true", { prepare: true }),
    { name: "test", serial: [noted("unit"), noted("e2e", "true", { on: ["ci"] })] },
  ];

  test("--only names steps or checks, is partial, and brings the build along", async () => {
    const repo = gatedRepo(steps);
    expect(await repo.json(["--only", "test"])).toMatchObject({ code: 0, partial: true });
    expect(repo.ran()).toEqual(["build", "unit", "e2e"]);
    await repo.json(["--only", "lint"]);
    expect(repo.ran()).toEqual(["lint"]);
  });

  test("VERIFY_SKIP leaves a check out, says so, and verifies nothing for it", async () => {
    const repo = gatedRepo(steps);
    const env = { VERIFY_SKIP: "lint" };
    const verdict = await repo.json([], { env });
    expect(verdict).toMatchObject({ code: 0, partial: true });
    expect(verdict.stderr).toContain("VERIFY_SKIP");
    expect(repo.ran()).toEqual(["build", "unit"]);
    expect((await repo.run(["status"], { env })).code).toBe(1);
  });

  test("`on` makes a check due at its doors only", async () => {
    const repo = gatedRepo(steps);
    expect(statuses(await repo.json()).e2e).toBe("skipped");
    expect(statuses(await repo.json([], { env: { CI: "true" } })).e2e).toBe("passed");
  });
});

describe("fix", () => {
  const files = { "src/a.js": "untidy\n" };
  const tidy = { run: "grep -qx tidy src/a.js", fix: "echo tidy > src/a.js" };

  test("runs after a failure, lists what it rewrote, and the gate starts over", async () => {
    const repo = gatedRepo([noted("lint"), { name: "format", ...tidy }], { files });
    expect(await repo.json()).toMatchObject({ code: 0, fixed: ["src/a.js"] });
    expect(repo.ran()).toEqual(["lint", "lint"]);
  });

  test.each([
    ["--check", ["--check"], {}],
    ["CI", [], { CI: "1" }],
  ])("does not run under %s", async (_, args, env) => {
    const repo = gatedRepo([{ name: "format", ...tidy }], { files });
    expect(await repo.json(args, { env })).toMatchObject({ code: 1, fixed: [] });
    expect(repo.read("src/a.js")).toBe("untidy\n");
  });

  test("cannot pass a check by exiting with 0, and runs only once", async () => {
    for (const fix of ["true", "echo more >> src/a.js"]) {
      const repo = gatedRepo([{ name: "lint", run: "exit 4", fix: noted("fix", fix).run }]);
      expect((await repo.json()).code).toBe(4);
      expect(repo.ran()).toEqual(["fix"]);
    }
  });

  test("alone, passes once it rewrites nothing", async () => {
    const repo = gatedRepo([{ name: "format", fix: tidy.fix }], { files });
    expect(await repo.json()).toMatchObject({ code: 0, fixed: ["src/a.js"] });
  });

  test("alone, fails if it rewrites under --check or never settles", async () => {
    const once = gatedRepo([{ name: "format", fix: tidy.fix }], { files });
    expect(await once.json(["--check"])).toMatchObject({ code: 1, outcome: "failed" });
    const restless = gatedRepo([{ name: "format", fix: "echo more >> src/a.js" }]);
    expect(await restless.json()).toMatchObject({ code: 1, outcome: "failed" });
    expect(restless.read("src/a.js")).toBe("ok\nmore\nmore\n");
  });
});

test("a pass on a retry is reported as flaky, and retries run out", async () => {
  const run = 'test -e "$RAN.flag" || { touch "$RAN.flag"; exit 1; }';
  const repo = gatedRepo([{ name: "a", run, retries: 1 }, noted("b", "exit 1", { retries: 2 })]);
  const verdict = await repo.json();
  expect(verdict.checks[0]).toMatchObject({ status: "passed", flaky: true });
  expect(verdict.stderr).toMatch(/flaky/i);
  expect(repo.ran()).toEqual(["b", "b", "b"]);
});

test.each([{ commands: ["no-such-tool"] }, { os: ["plan9"] }, { env: ["NO_SUCH_VARIABLE"] }])(
  "a check that requires %j is uncovered, and fails only under --strict",
  async (requires) => {
    const met = { commands: ["git"], os: [process.platform], env: ["RAN"] };
    const repo = gatedRepo([
      noted("a", "true", { requires: met }),
      noted("e2e", "true", { requires }),
    ]);
    const verdict = await repo.json();
    expect(statuses(verdict)).toEqual({ a: "passed", e2e: "uncovered" });
    expect(verdict.reason).toMatch(/missing coverage: e2e/);
    expect(verdict.code).toBe(0);
    expect(await repo.json(["--strict"])).toMatchObject({ code: 1, outcome: "failed" });
    expect((await repo.run(["status"])).code).toBe(0);
    expect((await repo.run(["status", "--strict"])).code).toBe(1);
  },
);

test.each([
  ["printf '\\033[32m12\\033[0m passed'", { output: "\\d+ passed" }, 0],
  ["echo no tests", { output: "\\d+ passed" }, 1],
  ["echo 3 passed; seq 500000", { output: "^\\d+ passed$" }, 0],
  ["true", { files: ["src/a.js"] }, 0],
  ["true", { files: ["report.xml"] }, 1],
])("`%s` with expect %j exits with %i", async (run, expected, code) => {
  const repo = gatedRepo([{ name: "test", run, expect: expected }]);
  expect((await repo.run(["--quiet"])).code).toBe(code);
});

describe("a check's surroundings", () => {
  async function environmentOf(keys, config, env) {
    const run = "node -p 'JSON.stringify({ ...process.env, cwd: process.cwd() })'";
    const repo = gatedRepo([{ name: "env", run, ...keys }], { config });
    const verdict = await repo.json([], { env: { GIT_DIR: repo.path(".git"), ...env } });
    return JSON.parse(repo.read(verdict.checks[0].log));
  }

  test("have CI and the config's variables, and no keys, git variables or colour", async () => {
    const env = await environmentOf(
      { cwd: "src", env: { B: "check" } },
      { env: { A: "config", B: "config" } },
      { OPENAI_API_KEY: "x", ANTHROPIC_API_KEY: "x", VERIFY_BASE: "x", KEPT: "yes" },
    );
    expect(env).toMatchObject({ CI: "true", A: "config", B: "check", KEPT: "yes" });
    expect(env).toMatchObject({
      VITEST_FS_MODULE_CACHE: "false",
      BABEL_DISABLE_CACHE: "1",
      RUFF_NO_CACHE: "true",
    });
    expect(env.cwd).toMatch(/\/src$/);
    const gone = [
      "OPENAI_API_KEY",
      "ANTHROPIC_API_KEY",
      "GIT_DIR",
      "VERIFY_BASE",
      "NO_COLOR",
      "FORCE_COLOR",
    ];
    expect(gone.filter((name) => name in env)).toEqual([]);
  });

  test("lose what stripEnv names, and keep a CI that is set", async () => {
    const env = await environmentOf({}, { stripEnv: ["AWS_*"] }, { AWS_KEY: "x", CI: "false" });
    expect([env.AWS_KEY, env.CI]).toEqual([undefined, "false"]);
  });

  test("have node_modules/.bin on the PATH, and no input", async () => {
    const repo = gatedRepo([{ name: "test", run: "tool" }], {
      files: { ".gitignore": "node_modules" },
    });
    repo.write({ "node_modules/.bin/tool": '#!/bin/sh\ncat > "$RAN"\n' });
    expect((await repo.run([], { input: "typed\n" })).code).toBe(0);
    expect(existsSync(repo.env.RAN)).toBe(true);
    expect(repo.ran()).toEqual([]);
  });
});
