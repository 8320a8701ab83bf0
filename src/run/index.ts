// All that is needed only when a check must really run. The gate loads it on demand.
import type { Config } from "../config/schema.js";
import { awaitTurn, type Turn } from "../contention/turn.js";
import type { Options } from "../options.js";
import type { Session } from "../session.js";
import { Supervisor } from "./supervisor.js";
import { LIGHT, WAITING } from "./watchdog.js";

export { Round } from "./round.js";

/** Each run reads its config anew, so the object tells apart the runs of one process. */
const entered = new WeakMap<Config, Supervisor>();

/** Starts the watchdog, by which other gates see this one. A focused run makes nobody wait. */
export function enter(config: Config, focused: boolean): Supervisor {
  const supervisor = new Supervisor(focused ? LIGHT : WAITING, config.spare);
  entered.set(config, supervisor);
  return supervisor;
}

/** Waits, defers or goes on, for the run that has entered with this config. */
export function takeTurn(config: Config, options: Options, session: Session): Promise<Turn> {
  return awaitTurn(config, options, session, entered.get(config)?.watchdog);
}
