import { expect, test } from "vitest";
import { bin, gatedRepo } from "../rig/gate.js";
import { everything } from "../rig/setup.js";

test("log shows runs in order, and a check's whole output from the last run that has it", async () => {
  const repo = gatedRepo([{ name: "unit tests", run: "seq 200000; echo é" }]);
  const first = await repo.json();
  const cached = await repo.json();
  repo.write({ "verify.config.json": "{ broken" });
  const before = everything(repo);

  const { stdout } = await repo.run(["log", first.run.slice(0, -2)], { cwd: repo.path("src") });
  expect(stdout).toMatch(/\d\d:\d\d:\d\d {2}unit tests started: seq.*unit tests passed.*exit 0/s);
  const last = await repo.json(["log"]);
  expect(last).toMatchObject({ schema: 1, run: cached.run, finished: true });
  expect(last.events.at(-1).verdict.checks[0].status).toBe("cached");
  const { runs } = await repo.json(["log", "--list"]);
  expect(runs.map(({ run }) => run)).toEqual([cached.run, first.run]);

  const whole = repo.read(first.checks[0].log);
  expect(whole).toContain("200000\né\n");
  expect((await repo.run(["log", "--only", "unit tests"])).stdout).toBe(whole);
  expect((await repo.json(["log", "--only", "unit tests"])).output).toBe(whole);
  const piped = await repo.spawn("sh", ["-c", '"$0" log --only "unit tests" | head -1', bin]).done;
  expect(piped.text).toBe(`${whole.split("\n")[0]}\n`);

  for (const args of [["2"], ["../.."], [cached.run, "--only", "unit tests"], ["--only", "x"]]) {
    expect(await repo.json(["log", ...args])).toMatchObject({ schema: 1, code: 64 });
  }
  expect(everything(repo)).toEqual(before);
});

test("a damaged, foreign or unfinished record is shown as far as it goes", async () => {
  const repo = gatedRepo([{ name: "test", run: "true" }]);
  expect((await repo.run(["log"])).text).toContain("No run is on record");
  const lines = [
    '{"v":1,"time":"x","kind":"notice","message":"first \\u001b[2J"}',
    '{"v":2,"kind":"finished"}',
    "null",
    '{"v":1,"kind":"checked","check":7}',
    '{"v":1,"kind":"constructor","what":"new"}',
    '{"v":1,"kind":"fini',
  ];
  repo.write({ ".verify/runs/1/transcript": lines.join("\n"), ".verify/runs/2": "a file" });
  const { code, stdout } = await repo.run(["log"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/first \\x1b.*checked.*constructor {"what":"new"}.*3 lines.*cut short/s);
  expect((await repo.run(["log", "--list"])).stdout).toContain("cut short");
});
