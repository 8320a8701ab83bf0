import { setTimeout as delay } from "node:timers/promises";
import { processTable } from "../system/index.js";
import { ancestorsOf, type ProcessInfo, withDescendants } from "../system/process.js";
import type { Contender } from "../verdict.js";

const SAMPLE_MS = 300;
const BUSY_SHARE = 0.1;

function cpuMs(table: readonly ProcessInfo[], pid: number): number {
  const tree = withDescendants(
    table,
    table.filter((row) => row.pid === pid),
  );
  return [...tree].reduce((sum, { cpu }) => sum + ("totalMs" in cpu ? cpu.totalMs : 0), 0);
}

/** The heavy work that others are doing now. Undefined where there is no process list. */
export async function lookAround(patterns: readonly string[]): Promise<Contender[] | undefined> {
  const first = await processTable();
  if (!first) return undefined;
  const ours = new Set([process.pid, ...ancestorsOf(first, process.pid).map(({ pid }) => pid)]);
  const matches = first
    .map(({ pid, argv }) => ({ pid, command: argv().join(" ") }))
    .filter(
      ({ pid, command }) => !ours.has(pid) && patterns.some((it) => RegExp(it).test(command)),
    );
  if (matches.length === 0) return [];
  await delay(SAMPLE_MS);
  const second = (await processTable()) ?? [];
  return matches.filter(
    ({ pid }) => cpuMs(second, pid) - cpuMs(first, pid) >= SAMPLE_MS * BUSY_SHARE,
  );
}
