import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { expect, onTestFinished, test } from "vitest";
import {
  background,
  ENDINGS,
  nappers,
  play,
  survivors,
  uniqueNap,
  WORKER,
} from "../rig/endings.js";
import { bin, configOf, gatedRepo, home, noted } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";

const patiently = { timeout: 30_000 };
const UP = /^up$/m;

function napping(run, options) {
  const repo = gatedRepo(Array.isArray(run) ? run : [{ name: "check", run }], options);
  const nap = uniqueNap();
  Object.assign(repo.env, { NAP: nap, OUT: repo.outside });
  onTestFinished(() => survivors(nap));
  return { repo, nap };
}

test.for(Object.entries(ENDINGS))("%s leaves no survivor", async ([, ending], context) => {
  if (JSON.stringify(ending.steps).includes("setsid")) needProgram(context, "setsid");
  const { dir, outside } = gatedRepo(ending.steps);
  const result = await play(ending, { bin, dir, out: outside });
  expect(result).toEqual({ status: ending.status, lived: true, survivors: 0 });
});

test("a daemon with no environment and a session of its own is known by the pipe", async (context) => {
  needProgram(context, "setsid");
  const { repo, nap } = napping(background("env -i setsid -f"));
  expect((await repo.run()).code).toBe(0);
  expect(await survivors(nap)).toEqual([]);
});

test("SIGKILL at the very start of a check leaves nothing", async () => {
  const { repo, nap } = napping('kill -KILL $PPID; exec env -i sleep "$NAP"');
  const { signal } = await repo.run();
  expect(signal).toBe("SIGKILL");
  expect(await survivors(nap, 20_000)).toEqual([]);
});

test("a daemon that the config names stays, and its chatter does not hold the gate", async (context) => {
  needProgram(context, "setsid");
  const daemon = `trap '' PIPE; : > "$OUT/up"; while :; do echo hi; sleep 0.01; done`;
  const run = 'setsid sh keeper "$NAP" & until [ -e "$OUT/up" ]; do sleep 0.02; done';
  const options = { files: { keeper: daemon }, config: { spare: ["^sh keeper"] } };
  const { repo, nap } = napping(run, options);
  expect((await repo.run()).code).toBe(0);
  expect(await nappers(nap)).not.toEqual([]);
});

test("a stranger that starts during a check is left alone", async () => {
  const { repo } = napping(WORKER);
  const gate = repo.start();
  await gate.printed(UP);
  const stranger = repo.spawn("sleep", [repo.env.NAP]);
  gate.kill("SIGTERM");
  await gate.done;
  stranger.kill("SIGUSR2");
  expect((await stranger.done).signal).toBe("SIGUSR2");
});

test("a check may clean up after SIGTERM, until a second Ctrl-C", async () => {
  // The grace alone would let the cleanup finish.
  const cleanup = 'kill -INT $PPID; sleep 1.8; : > "$OUT/cleaned"';
  const { repo, nap } = napping(`trap 'echo cleaning; ${cleanup}' TERM; ${WORKER} & wait`);
  const gate = repo.start();
  await gate.printed(UP);
  gate.kill("SIGINT");
  expect(await gate.done).toMatchObject({ code: 130, text: expect.stringMatching(/^cleaning$/m) });
  expect(existsSync(join(repo.outside, "cleaned"))).toBe(false);
  expect(await survivors(nap)).toEqual([]);
});

test("Ctrl-Z stops the checks with the gate, and fg resumes them", async (context) => {
  needProgram(context, "setsid");
  const { repo, nap } = napping(`${background("setsid")}; wait`);
  const gate = repo.start();
  await gate.printed(UP);
  const states = async () => (await nappers(nap)).map(({ state }) => state).join();
  gate.kill("SIGTSTP");
  await expect.poll(states, patiently).toBe("T");
  gate.kill("SIGCONT");
  await expect.poll(states, patiently).toBe("S");
  gate.kill("SIGTSTP");
  await expect.poll(states, patiently).toBe("T");
  gate.kill("SIGKILL");
  expect(await survivors(nap, 20_000)).toEqual([]);
});

test("a signal between two checks starts no more", async () => {
  const { repo } = napping([noted("first", "kill -TERM $PPID"), noted("second")]);
  expect(await repo.json()).toMatchObject({ code: 143, outcome: "interrupted" });
  expect(repo.ran()).toEqual(["first"]);
});

test("a signal ends a gate whose git hangs at the start", async () => {
  const { repo, nap } = napping([noted("check")]);
  repo.write({ "bin/git": '#!/bin/sh\nkill -TERM $PPID; exec sleep "$NAP"\n' });
  const { code } = await repo.run([], { env: { PATH: `${repo.path("bin")}:${repo.env.PATH}` } });
  expect([code, repo.ran()]).toEqual([143, []]);
  expect(await survivors(nap, 20_000)).toEqual([]);
});

test("a closed output ends the run", async () => {
  const { repo, nap } = napping('yes "$NAP"');
  const gate = repo.start();
  await gate.printed(/^600\./m);
  gate.stdout.destroy();
  expect(await gate.done).toMatchObject({ code: 141, stderr: "" });
  expect(await survivors(nap)).toEqual([]);
});

test("a reader that stalls does not keep the gate from ending", async () => {
  const { repo, nap } = napping('yes "$NAP" & sleep 1; kill -TERM $PPID; wait');
  const gate = spawn(bin, { cwd: repo.dir, env: repo.env });
  onTestFinished(() => void gate.kill("SIGKILL"));
  expect(await once(gate, "exit")).toEqual([143, null]);
  expect(await survivors(nap)).toEqual([]);
});

test("an API caller's abort resolves once the checks are gone", async (context) => {
  needProgram(context, "setsid");
  const { repo, nap } = napping("true");
  const env = { NAP: nap, OUT: repo.outside };
  repo.commit({ "verify.config.json": configOf(ENDINGS.SIGINT.steps, { env }) });
  const api = pathToFileURL(join(home, "node_modules/verify-gate/dist/index.js"));
  const controller = new AbortController();
  const onEvent = ({ kind }) => kind === "output" && controller.abort();
  const { verify } = await import(api.href);
  const { outcome } = await verify({ cwd: repo.dir, signal: controller.signal, onEvent });
  expect([outcome, await survivors(nap)]).toEqual(["interrupted", []]);
});

test("killing an outer gate ends the checks of a gate inside it", async (context) => {
  needProgram(context, "setsid");
  const inner = gatedRepo([{ name: "inner", run: `${background("setsid")}; wait` }]);
  const { repo, nap } = napping(`verify --cwd ${inner.dir}`);
  const gate = repo.start();
  await gate.printed(UP);
  gate.kill("SIGKILL");
  expect(await survivors(nap, 20_000)).toEqual([]);
  expect(await survivors(inner.dir, 20_000)).toEqual([]);
});

test.each(["caller", "outer shell"])("a hook notices the death of its %s", async (victim) => {
  const { repo } = napping("true");
  const contents = `import { watchParents } from ${JSON.stringify(join(process.cwd(), "src/cli/parents.ts"))};
    const controller = new AbortController();
    const alive = setTimeout(() => {}, 60_000);
    controller.signal.onabort = () => { console.log(controller.signal.reason); clearTimeout(alive); };
    watchParents(controller);
    console.log("watching");`;
  repo.write({ "source.js": contents });
  const output = { file: repo.path("hook.mjs"), codeSplitting: false };
  await build({ input: repo.path("source.js"), platform: "node", external: ["ps-list"], output });
  repo.write({ outer: 'echo "outer $$"; sh inner; true', inner: "node hook.mjs; true" });
  const caller = repo.spawn("timeout", ["60", "sh", "outer"]);
  const outer = Number(/outer (\d+)/.exec(await caller.printed(/watching/))[1]);
  process.kill(victim === "caller" ? caller.pid : outer, "SIGKILL");
  expect((await caller.done).stdout).toMatch(/watching\nSIGHUP/);
});
