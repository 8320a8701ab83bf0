import { expect, test } from "vitest";
import { survivors, uniqueNap } from "../rig/endings.js";
import { gatedRepo, noted, statuses } from "../rig/gate.js";
import { puppet } from "../rig/puppet.js";

test("a check's limit names it and its last output, and ends its processes", async () => {
  const nap = uniqueNap();
  const run = `echo first; echo connecting; sleep ${nap}`;
  const verdict = await gatedRepo([{ name: "slow", run, timeout: "1s" }, noted("later")]).json();
  expect(verdict).toMatchObject({ code: 124, outcome: "failed" });
  expect(verdict.reason).toMatch(/slow \(last output: connecting\).* 1s/);
  expect(statuses(verdict)).toEqual({ slow: "timeout", later: "pending" });
  expect(await survivors(nap)).toEqual([]);
});

test("a check that exits with 0 when its time is up has not passed", async () => {
  const run = "trap 'exit 0' TERM; sleep 600 & wait";
  const repo = gatedRepo([{ name: "slow", run, timeout: "300ms" }]);
  expect((await repo.run()).code).toBe(124);
  expect((await repo.run(["status", "--all"])).code).toBe(1);
});

test("the run's limit names the check that was running", async () => {
  const repo = gatedRepo([{ name: "slow", run: "echo connecting; sleep 600" }]);
  const { code, reason } = await repo.json(["--only", "slow", "--timeout", "4s"]);
  expect(code).toBe(124);
  expect(reason).toMatch(/4s during slow \(last output: connecting\)/);
});

test.each([[[]], [["--quiet"]], [["--json"]]])("silence has a heartbeat with %j", async (flags) => {
  const check = await puppet();
  const repo = gatedRepo([{ name: "slow", run: check.command }], {
    config: { heartbeat: "100ms" },
  });
  const gate = repo.start(flags);
  const running = await check.next();
  await gate.printed(/still running slow.*\n.*still running slow/);
  running.exit(0);
  expect((await gate.done).code).toBe(0);
});

test("under --quiet, a check whose output is held back still gets a heartbeat", async () => {
  const run = "while :; do echo chatter; sleep 0.02; done";
  const gate = gatedRepo([{ name: "test", run }], { config: { heartbeat: "400ms" } }).start([
    "--quiet",
  ]);
  expect(await gate.printed(/still running test/)).not.toMatch(/^chatter/m);
  gate.kill("SIGTERM");
  await gate.done;
});
