import { setTimeout as delay } from "node:timers/promises";
import { GateError } from "../errors.js";
import type { Store } from "../store/store.js";
import { processTable, send } from "../system/index.js";
import { identity } from "../system/process.js";
import { listRecords } from "./record.js";
import { examplesCommand } from "./request.js";
import type { Whereabouts } from "./site.js";
import { beaconIn, STOP_SIGNAL } from "./state.js";

const PATIENCE_MS = 30_000;
const POLL_MS = 50;

/**
 * Stops every run of this store that is going, and resolves to their names when they are gone.
 * It asks through the beacon, which it knows by its command line: no pid is ever read from a file.
 */
export async function stopRuns(store: Store, where: Whereabouts): Promise<string[]> {
  const runs = listRecords(store);
  const table = await processTable();
  if (!table) {
    const message = "There is no process list here, so a run of the examples cannot be found.";
    throw new GateError("unavailable", message, "Press Ctrl-C where it runs.");
  }
  const live = runs.flatMap((run) => {
    const beacon = beaconIn(table, store, run);
    return beacon ? { run, beacon, runner: table.find(({ pid }) => pid === beacon.ppid) } : [];
  });
  for (const { beacon, runner } of live) {
    send(beacon.pid, STOP_SIGNAL);
    // After Ctrl-Z it could not hear.
    if (runner?.stopped) send(runner.pid, "SIGCONT");
  }
  const awaited = new Set(live.map(({ beacon, runner }) => identity(runner ?? beacon)));
  for (const deadline = performance.now() + PATIENCE_MS; ; await delay(POLL_MS)) {
    const left = (await processTable())?.find((row) => awaited.has(identity(row)));
    if (!left) return live.map(({ run }) => run);
    if (performance.now() > deadline) {
      const message = `The run of the examples (pid ${left.pid}) was asked to stop, and is still there.`;
      throw new GateError("tryAgain", message, examplesCommand(where, "status"));
    }
  }
}
