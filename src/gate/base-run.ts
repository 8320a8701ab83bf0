// Runs the failing part of a check on the base: in private, in silence and for a short time.
import { join } from "node:path";
import { findOpener } from "../checkout/earlier.js";
import type { Content } from "../git/content.js";
import { type Check, prepares } from "../project/checks.js";
import type { Place } from "../project/environment.js";
import type { Outcome } from "../receipts/store.js";
import { signatureOf } from "../results/signature.js";
import { type Launch, runOnce } from "../run/check.js";
import { Session } from "../run/session.js";
import { now, timeLimit } from "../system/clock.js";
import type { Execution } from "./execution.js";
import type { Try } from "./history.js";

type Finding = Pick<Outcome, "passed" | "signature">;

const NOTHING: Finding = { passed: false };

/** Undefined if it was not tried, or had no fair chance. With `files`, only those tests run. */
export async function runOnBase(
  run: Execution,
  check: Check,
  base: Content,
  files: string[] | undefined,
): Promise<Finding | undefined> {
  const { plan, session, worktree, supervisor } = run;
  // Reaching the limit of the whole run would turn the failure into a time-out.
  const limitMs = Math.floor(Math.min(run.baseLimitMs - run.baseSpentMs, session.remainingMs / 2));
  const preparers = plan.checks.filter((it) => prepares(it.check, check));
  const timed = files ? preparers : [...preparers, run.planned(check)];
  if (timed.reduce((sum, { result }) => sum + result.durationMs, 0) >= limitMs) return undefined;
  const open = await findOpener(plan.changeset, worktree, base, limitMs);
  if (!open) return undefined;

  const where = worktree.confinement?.turn ? "before this turn" : "on the base";
  const seconds = Math.ceil(limitMs / 1000);
  session.inform(`Looking whether ${check.name} also fails ${where} (${seconds}s at most).`);
  const started = now();
  const quiet = new Session({
    signal: AbortSignal.any([session.signal, timeLimit(limitMs)]),
  });
  const launchIn = (place: Place, one: Check): Launch => {
    const launch = run.launch(one, place);
    const env = { ...launch.env, ...run.planned(one).narrowing?.checkoutEnv };
    return { ...launch, env, session: quiet, signal: quiet.signal };
  };

  async function runIn(place: Place): Promise<Finding> {
    for (const { check: one, skippedFor } of preparers) {
      if (skippedFor) continue;
      const { status } = await runOnce(one, launchIn(place, one), "run");
      if (status !== "passed") return NOTHING;
    }
    const tries: Try[] = [];
    const launch: Launch = {
      ...launchIn(place, check),
      request: files ? { files: files.map((path) => join(place.root, path)) } : {},
      onResults: (results, output) => tries.push({ results, output }),
    };
    const result = await runOnce(check, launch, "run");
    const signature = tries[0] && signatureOf(result, tries[0].results, tries[0].output);
    return { passed: result.status === "passed", signature };
  }

  const finding = await open(quiet, supervisor)
    .then((place) => runIn(place).finally(() => place.close?.()))
    .catch(() => NOTHING);
  quiet.close();
  run.baseSpentMs += now() - started;
  const wasCutShort = session.stop || (quiet.stop && limitMs < run.baseLimitMs / 2);
  return wasCutShort ? undefined : finding;
}
