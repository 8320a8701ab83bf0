import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { gatedRepo } from "../rig/gate.js";
import { commandsIn, gitHubEnv, groupsIn } from "../rig/github.js";
import { tempDir } from "../rig/repo.js";

const jobEnv = (repo, more) => gitHubEnv(repo, "workflow_dispatch", {}, more);
const errorsIn = (log) => commandsIn(log).filter(({ name }) => name === "error");
const after = (file) => `until [ -e "$RAN.${file}" ]; do sleep 0.02; done`;

test("parallel checks get a whole group each, and the failure shows outside them", async () => {
  const parallel = [
    { name: "a", run: `echo a1; touch "$RAN.a"; ${after("b")}; printf a2` },
    { name: "b", run: `${after("a")}; echo b1; touch "$RAN.b"; echo b2` },
  ];
  const repo = gatedRepo([
    { name: "both", parallel },
    { name: "@s/p:test", run: "printf '100%% broken'; exit 3" },
  ]);
  const { code, stdout } = await repo.run([], { env: jobEnv(repo) });
  expect(code).toBe(3);
  expect(groupsIn(stdout)).toEqual({
    a: ["a1", "a2"],
    b: ["b1", "b2"],
    "@s/p:test": ["100% broken"],
  });
  expect(errorsIn(stdout)).toMatchObject([
    { properties: { title: "@s/p:test" }, message: "@s/p:test exited with 3\n100% broken" },
  ]);
  const tokens = commandsIn(stdout).filter(({ name }) => name === "stop-commands");
  expect(new Set(tokens.map(({ message }) => message)).size).toBe(3);
});

test("no output, name, path or ref becomes a command, wherever it is printed", async () => {
  const name = "::notice::n ##[notice]n";
  const text =
    "::notice::a\n \u00a0::notice::b\nx\r::notice::c\nx ##[notice]d\n::endgroup::\n::notice::e";
  const repo = gatedRepo([{ name, run: "cat text >&2; exit 1" }], { files: { text } });
  repo.write({ "##[notice]p\n::notice::p": "" });
  const calls = [[], ["--quiet"], ["--json"], ["plan"], ["plan", "--json"], ["status"], ["log"]];
  calls.push(["log", "--only", name], ["--base", "x\n::notice::r ##[notice]r"], ["--##[notice]"]);
  for (const args of calls) {
    const { stdout, stderr } = await repo.run(args, { env: jobEnv(repo) });
    const log = `${stdout}\n${stderr}`;
    const groups = Object.keys(groupsIn(log)).length;
    expect(log, `${args}`).toContain("notice");
    expect(log, `${args}`).not.toContain("##[");
    expect(commandsIn(log).length, `${args}`).toBe(groups * 4 + errorsIn(log).length);
    expect(errorsIn(log).length).toBeLessThan(2);
  }
  const env = jobEnv(repo);
  expect((await repo.json([], { env })).checks[0].name).toBe(name);
  expect((await repo.json(["log", "--only", name], { env })).output).toBe(text);
});

test("annotations name files from the workspace, and only real ones inside it", async () => {
  const lines = [
    "a,b.ts(2,7): error TS2322: wrong",
    "a,b.ts:1:1: warning: mild",
    "absent.ts:1:1: error: no file",
    "/etc/passwd:1:1: error: outside",
    "../src/a.js:1: error: above",
  ];
  const repo = gatedRepo([{ name: "types", cwd: "app", run: "cat out; exit 2" }], {
    files: { "app/a,b.ts": "", "app/out": lines.join("\n") },
  });
  const { stdout } = await repo.run([], { env: jobEnv(repo) });
  expect(errorsIn(stdout).map(({ properties }) => properties)).toEqual([
    { title: "types" },
    { title: "types", file: "app/a,b.ts", line: "2", col: "7" },
    { title: "types", file: "src/a.js", line: "1" },
  ]);
});

test.for(["SIGINT", "SIGTERM"])("commands are resumed after %s", async (signal) => {
  const repo = gatedRepo([{ name: "slow", run: "printf 'un''der way'; sleep 600" }]);
  const gate = repo.start([], { env: jobEnv(repo) });
  await gate.printed(/under way/);
  gate.kill(signal);
  const { stdout } = await gate.done;
  expect(groupsIn(stdout)).toEqual({ slow: ["under way"] });
  expect(errorsIn(stdout)[0].message).toContain(signal);
});

test("the summary is appended, keeps text as text, and stays within the limit", async () => {
  const repo = gatedRepo([
    { name: "`a|b\\|<img>", run: "printf '````\\n# heading\\n'; exit 1" },
    { name: "gpu", run: "true", requires: { env: ["NO_SUCH_VARIABLE"] } },
  ]);
  const env = jobEnv(repo);
  const summary = () => readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
  writeFileSync(env.GITHUB_STEP_SUMMARY, "earlier");
  const { stdout } = await repo.run([], { env });
  expect(summary()).toMatch(/^earlier\n\n### verify: failed\n/);
  expect(summary()).toContain("| **FAILED** | `` `a\\|b\\ \\|<img> `` |");
  expect(summary()).toContain("`````text\n````\n# heading\n`````\n");
  expect(stdout).toMatch(/^::warning title=verify::Missing coverage: gpu/m);

  writeFileSync(env.GITHUB_STEP_SUMMARY, "x".repeat(2 ** 20 - 200));
  await repo.run([], { env });
  expect(summary().length).toBeLessThanOrEqual(2 ** 20);
  expect(summary().slice(-200)).toMatch(/verify: failed.*does not fit/s);
});

test("a summary that cannot be written fails nothing, and another repository adds none", async () => {
  const repo = gatedRepo([{ name: "test", run: "true" }]);
  const broken = await repo.run([], { env: jobEnv(repo, { GITHUB_STEP_SUMMARY: repo.outside }) });
  expect([broken.code, broken.stdout]).toEqual([0, expect.stringMatching(/summary could not/)]);
  const env = jobEnv(repo, { GITHUB_WORKSPACE: tempDir() });
  expect((await repo.run([], { env })).code).toBe(0);
  expect(existsSync(env.GITHUB_STEP_SUMMARY)).toBe(false);
});

test("elsewhere output is untouched", async () => {
  const repo = gatedRepo([{ name: "test", run: "cat text" }], { files: { text: "::a::##[b]\n" } });
  const { stdout } = await repo.run([], { env: { CI: "true" } });
  expect(commandsIn(stdout)).toMatchObject([{ name: "a", message: "##[b]" }]);
});
