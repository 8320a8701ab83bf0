import { beyond, sizeOf } from "../store/prune.js";
import type { Store } from "../store/store.js";
import { EXAMPLE_RUNS, LOGS, RECORD } from "./record.js";
import { liveRuns } from "./state.js";

const MOST_OLDER = 9;
const OLDER_BYTES = 50 * 2 ** 20;
/** Through a link, the folder of runs can be one that has the user's own files. */
const RUN_NAME = /^\d{8}T\d{9}Z-[0-9a-f]{6}$/;

/** Removes the oldest runs before `run`, but none that is still going. */
export async function pruneRuns(store: Store, run: string): Promise<void> {
  const live = await liveRuns(store);
  const older = store
    .list(EXAMPLE_RUNS)
    .filter((name) => RUN_NAME.test(name) && name < run && !live.includes(name));
  const size = (name: string): number =>
    [RECORD, ...store.list(`${EXAMPLE_RUNS}/${name}/${LOGS}`).map((log) => `${LOGS}/${log}`)]
      .map((file) => sizeOf(store, EXAMPLE_RUNS, name, file))
      .reduce((sum, bytes) => sum + bytes);
  for (const name of beyond(older, MOST_OLDER, OLDER_BYTES, size)) {
    store.remove(`${EXAMPLE_RUNS}/${name}`);
  }
}
