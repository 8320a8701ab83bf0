import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord, parseJson } from "../config/json.js";
import { attempt } from "../store/store.js";
import { type Client, type Payload, recordOf } from "./clients/client.js";

/** Whether a settings entry runs this gate's agent hook. */
export function callsGate(entry: Payload): boolean {
  return [entry.command, entry.bash].some((line) => /verify.*\bhook agent\b/s.test(`${line}`));
}

/** The gate's entry for an event in the client's project settings, if it has one. */
export function entryFor(client: Client, root: string, event: string): Payload | undefined {
  const read = (): unknown =>
    parseJson(new TextDecoder().decode(readFileSync(join(root, client.settings))), client.settings);
  const listed = [recordOf(recordOf(attempt(read)).hooks)[event]].flat().filter(isRecord);
  return listed
    .flatMap((entry) => (Array.isArray(entry.hooks) ? entry.hooks.filter(isRecord) : [entry]))
    .find(callsGate);
}

/** How long a stop may take. A client that ends a late hook lets the agent stop without a word. */
export function stopBudgetMs(client: Client, root: string): number {
  const { key, unitMs, defaultMs } = client.timeout;
  const written = Number(entryFor(client, root, client.events.stop)?.[key]) * unitMs;
  const limit = written > 0 ? written : defaultMs;
  // Enough to end checks that ignore SIGTERM, and to answer.
  const margin = Math.min(limit / 2, Math.max(4000, Math.min(limit / 10, 20_000)));
  return Math.max(1, Math.round(limit - margin - process.uptime() * 1000));
}
