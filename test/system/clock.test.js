import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { timeLimit } from "../../src/system/clock.ts";

test("a time limit among other signals outlives a garbage collection", async () => {
  setFlagsFromString("--expose-gc");
  const signal = AbortSignal.any([new AbortController().signal, timeLimit(200)]);
  const ended = once(signal, "abort");
  await setImmediate();
  runInNewContext("gc")();
  expect(await ended).toHaveLength(1);
});
