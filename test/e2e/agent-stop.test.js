import { expect, test } from "vitest";
import { Agent, answerOf, atWork, blocked, gaveUp, stopLimit, TEST } from "../rig/agent.js";
import { noted } from "../rig/gate.js";
import { puppet } from "../rig/puppet.js";
import { pushRepo } from "../rig/push.js";

const BROKEN = { "src/a.js": "broken\n" };

test("a turn that changed nothing runs no check, even on a broken tree", async () => {
  const repo = pushRepo([TEST]).write(BROKEN);
  const agent = new Agent(repo);
  await agent.turn();
  expect(await agent.stop()).toEqual({});
  expect(repo.ran()).toEqual([]);
  expect(await repo.json(["log"])).toMatchObject({ finished: true });
});

test("block, fix, allow, and the push afterwards runs nothing", async () => {
  const { repo, agent } = await atWork();
  repo.write(BROKEN);
  const answer = await agent.stop({ env: { VERIFY_SKIP: "test" } });
  expect(answer).toEqual(blocked(/Check: test.*broken.*--only test/s));
  expect(repo.read(answer.reason.match(/Full log: (.*)/)[1])).toContain("broken");
  repo.write({ "src/a.js": "ok 2\n" });
  expect(await agent.stop()).toEqual({});
  expect(repo.ran()).toEqual(["test", "test"]);
  repo.commit();
  expect((await repo.push()).code).toBe(0);
  expect(repo.ran()).toEqual([]);
});

test("after three blocks the work is NOT verified, and stays so until it is mended", async () => {
  const { repo, agent } = await atWork();
  for (const nth of [1, 2, 3]) {
    repo.write({ "src/a.js": `broken ${nth}\n` });
    expect(await agent.stop()).toEqual(blocked());
  }
  expect(await agent.stop()).toEqual(gaveUp("test failed"));
  expect((await repo.run(["status"])).code).toBe(1);
  repo.ran();
  await agent.turn();
  expect(await agent.stop()).toEqual(gaveUp("test failed"));
  expect(repo.ran()).toEqual([]);
  repo.write({ "README.md": "# Other work\n" });
  expect(await agent.stop()).toEqual(blocked());
});

test("a later check failing is progress, and an earlier one is not", async () => {
  const steps = [noted("lint", "! grep -q ugly src/a.js"), TEST];
  const { repo, agent } = await atWork({ steps, config: { agent: { maxBlocks: 1 } } });
  repo.write({ "src/a.js": "ugly\n" });
  expect(await agent.stop()).toEqual(blocked(/lint failed/));
  repo.write(BROKEN);
  expect(await agent.stop()).toEqual(blocked(/test failed/));
  repo.write({ "src/a.js": "ugly\n" });
  expect(await agent.stop()).toEqual(gaveUp("lint failed"));
});

test("a check that wipes the gate's state cannot make it block for ever", async () => {
  const steps = [noted("test", "rm -rf .verify; exit 1")];
  const { repo, agent } = await atWork({ steps, config: { agent: { maxBlocks: 1 } } });
  repo.write(BROKEN);
  expect(await agent.stop()).toEqual(blocked());
  expect(await agent.stop()).toEqual(gaveUp());
});

test("with no starting point on record, the base stands in", async () => {
  const repo = pushRepo([TEST]);
  expect(await new Agent(repo).stop()).toEqual({});
  expect(repo.ran()).toEqual([]);
  repo.commit(BROKEN);
  expect(await new Agent(repo, "claude", { session: "two" }).stop()).toEqual(blocked(/broken/));
});

test.each([false, true])(
  "work pushed in mid-turn is checked (no base: %s)",
  async (unpublished) => {
    const { repo, agent } = await atWork({ unpublished });
    repo.commit(BROKEN);
    repo.git("push", "-q", "--no-verify", "origin", "main");
    expect(await agent.stop()).toEqual(blocked(/broken/));
  },
);

test("exit 0 without the expected output is not done", async () => {
  const steps = [noted("test", "cat src/a.js", { expect: { output: "\\d+ passed" } })];
  const { repo, agent } = await atWork({ steps });
  repo.write({ "src/a.js": "no tests found\n" });
  expect(await agent.stop()).toEqual(blocked(/passed.*no tests found/s));
});

test("the client's time limit ends the check, and the person is told", async () => {
  const slow = await puppet();
  const steps = [{ name: "slow", run: slow.command }];
  const { repo, agent } = await atWork({ steps, files: stopLimit(9) });
  repo.write(BROKEN);
  expect(await agent.stop()).toEqual(gaveUp("time limit"));
  await (await slow.next()).gone;
});

test("a git that hangs does not outlast the time limit", async () => {
  const git = await puppet();
  const { repo, agent } = await atWork({ files: stopLimit(5) });
  repo.write({ "bin/git": `#!/bin/sh\nexec ${git.command}\n` });
  const env = { PATH: `${repo.path("bin")}:${repo.env.PATH}` };
  expect(await agent.stop({ env })).toEqual(gaveUp("time limit"));
  await (await git.next()).gone;
});

test("a signal from the client ends the check, with an answer", async () => {
  const slow = await puppet();
  const { repo, agent } = await atWork({ steps: [{ name: "slow", run: slow.command }] });
  repo.write(BROKEN);
  const hook = agent.start(agent.dialect.stop(0));
  const check = await slow.next();
  hook.kill("SIGTERM");
  expect(answerOf(await hook.done)).toEqual(gaveUp("SIGTERM"));
  await check.gone;
});

test("the hook's own crash is told, and recorded", async () => {
  const { repo, agent } = await atWork();
  const bomb = `process.on("newListener", (name) => name === "SIGTERM" && setImmediate(() => { throw new Error("boom"); }));`;
  repo.write({ ...BROKEN, "bomb.cjs": bomb });
  const env = { NODE_OPTIONS: `--require ${repo.path("bomb.cjs")}` };
  expect(await agent.stop({ env })).toEqual(gaveUp("boom"));
  expect((await repo.run(["log"])).stdout).toContain("NOT verified: the hook failed");
  repo.write({ ".git/HEAD": "damaged" });
  expect(await agent.stop()).toEqual(gaveUp("the hook failed"));
});
