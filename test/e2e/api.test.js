import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { gatedRepo, home, statuses } from "../rig/gate.js";
import { puppet } from "../rig/puppet.js";
import { tempDir } from "../rig/repo.js";

const entry = pathToFileURL(`${home}/node_modules/verify-gate/dist/index.js`).href;
const { verify, plan, status } = await import(entry);

test("the functions return what --json prints", async () => {
  const repo = gatedRepo([{ name: "test", run: "echo hello" }]);
  const cwd = repo.dir;
  const { code, stderr, ...printed } = await repo.json(["status"]);
  const withoutCommand = { next: expect.any(String) };
  expect(await status({ cwd })).toEqual({ ...printed, ...withoutCommand });
  expect(statuses(await plan({ cwd }))).toEqual({ test: "pending" });
  const kinds = [];
  const verdict = await verify({ cwd, onEvent: ({ kind }) => kinds.push(kind) });
  expect(verdict).toMatchObject({ outcome: "passed", exitCode: 0 });
  expect(kinds.filter((kind) => kind !== "notice")).toEqual([
    "planned",
    "started",
    "output",
    "ended",
    "checked",
    "finished",
  ]);
  expect(await status({ cwd })).toMatchObject({ verified: true });
});

test("they neither print nor exit, whatever happens", async () => {
  const repo = gatedRepo([{ name: "test", run: "echo noise; exit 3" }]);
  const program = `const { verify } = await import("${entry}");
    const results = [await verify(), await verify({ cwd: ${JSON.stringify(tempDir())} })];
    console.log(results.map((result) => result.exitCode).join());`;
  const result = await repo.spawn("node", ["--input-type=module", "-e", program]).done;
  expect(result).toMatchObject({ code: 0, text: "3,78\n" });
});

test("an abort ends the check and the run", async () => {
  const check = await puppet();
  const controller = new AbortController();
  const cwd = gatedRepo([{ name: "test", run: check.command }]).dir;
  const result = verify({ cwd, signal: controller.signal });
  const running = await check.next();
  controller.abort();
  await running.gone;
  expect(await result).toMatchObject({ outcome: "interrupted", exitCode: 130 });
});
