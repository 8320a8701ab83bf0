import { toMilliseconds } from "../config/duration.js";
import type { Config } from "../config/schema.js";
import type { Options } from "../options.js";
import { now } from "../run/clock.js";
import type { Session } from "../session.js";
import { lookAround } from "./look.js";

export type Turn = "free" | "waited" | "deferred";

/** Looks for other heavy work, and waits, defers or goes on as the user chose. */
export async function takeTurn(
  { busy }: Config,
  options: Options,
  session: Session,
): Promise<Turn> {
  const action = options.ifBusy ?? busy?.action ?? "wait";
  const maxWaitMs = toMilliseconds(busy?.maxWait ?? "2m");
  const deadline = now() + maxWaitMs;
  let turn: Turn = "free";
  while (!session.stop && now() < deadline) {
    const contention = await lookAround(busy?.patterns ?? []);
    if (!contention?.length) break;
    session.contention = contention;
    if (action !== "wait") return action === "defer" ? "deferred" : "free";
    if (turn === "free") session.emit({ kind: "waiting", contention, maxWaitMs });
    turn = "waited";
  }
  return turn;
}
