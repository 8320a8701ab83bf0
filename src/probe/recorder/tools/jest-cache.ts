// The key of Jest's cache leaves out most of what a transformer reads: its own code, plugins, other
// files' types. So a run sets each entry's time to its own start, by which later runs know the entry.
import fs from "node:fs";
import { attempt } from "../../../util/errors.js";
import { around, type Foreign, guard } from "../intercept.js";
import { isNews, orders, quietly, tell } from "../log.js";

const { statSync, truncateSync, utimesSync } = fs;

const uncached = new Set<string>();

export function transformAnew(source: string): void {
  uncached.add(source);
}

function holds(time: number, source: string): boolean {
  const { began, cache } = orders();
  if (time === began) return true;
  if (uncached.has(source) || !cache?.runs.includes(time)) return false;
  return !cache.isOnlyInstalled || /[\\/]node_modules[\\/]/.test(source);
}

/** Emptied and not removed, since another worker may be about to read it. */
function vetted(entry: string, source: string): string {
  guard(() =>
    quietly(() => {
      const time = statSync(entry, { throwIfNoEntry: false })?.mtimeMs;
      if (time !== undefined && !holds(Math.round(time), source)) truncateSync(entry);
    }),
  );
  return entry;
}

/** `transformer` is the prototype of Jest's. */
export function watchCache(transformer: Foreign): void {
  around(transformer, "_getFileCachePath", (call, [source]) => vetted(call(), source));
  around(transformer, "_getFileCachePathAsync", async (call, [source]) =>
    vetted(await call(), source),
  );
  around(transformer, "_buildTransformResult", (call, [, entry]) => {
    const result = call();
    const { began } = orders();
    attempt(() => quietly(() => utimesSync(entry, began / 1000, began / 1000)));
    if (isNews("cached")) tell({ is: "cached", began });
    return result;
  });
}
