// The key of Jest's cache leaves out most of what a transformer reads: its own code, plugins, other
// files' types. So an entry counts only if its time is the run's stamp, which Jest by hand never gives.
import fs from "node:fs";
import { attempt } from "../../../util/errors.js";
import { around, type Foreign, guard } from "../intercept.js";
import { isNews, orders, quietly, tell } from "../log.js";

const { statSync, truncateSync, utimesSync } = fs;

let isCold = false;

/** From now on this process takes no entry of an earlier run. */
export function startCold(): void {
  isCold = true;
}

function stampNow(): number {
  const { began, stamp } = orders();
  if (isCold) return began;
  if (isNews("stamp")) tell({ is: "stamp", stamp: stamp ?? began });
  return stamp ?? began;
}

/** Emptied and not removed, since another worker may be about to read it. */
function voidIfForeign(entry: string): string {
  guard(() => {
    const stamp = stampNow();
    const time = quietly(() => statSync(entry, { throwIfNoEntry: false })?.mtimeMs);
    if (time !== undefined && Math.round(time) !== stamp) quietly(() => truncateSync(entry));
  });
  return entry;
}

/** `transformer` is the prototype of Jest's. */
export function watchCache(transformer: Foreign): void {
  around(transformer, "_getFileCachePath", (call) => voidIfForeign(call()));
  around(transformer, "_getFileCachePathAsync", async (call) => voidIfForeign(await call()));
  around(transformer, "_buildTransformResult", (call, [, entry]) => {
    const result = call();
    const seconds = stampNow() / 1000;
    attempt(() => quietly(() => utimesSync(entry, seconds, seconds)));
    return result;
  });
}
