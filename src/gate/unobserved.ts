// Observing must change no verdict. So a new failure is tried once without it.
import { join } from "node:path";
import type { CheckResult } from "../api/verdict.js";
import { isSetting } from "../observe/settings.js";
import type { Trace } from "../observe/trace.js";
import { type Check, toolsOf } from "../project/checks.js";
import type { Observed } from "../receipts/store.js";
import { type Launch, runCheck, runOnce } from "../run/check.js";
import { Session } from "../run/session.js";
import { timeLimit } from "../system/clock.js";
import { gitPath, isInside } from "../system/paths.js";
import { isStatic } from "../tools/kinds.js";
import { digest } from "../util/digest.js";
import type { Execution } from "./execution.js";
import type { Attempt } from "./observer.js";

const MOST_CONFIRMED = 200;
/** A check that has been observed without harm is not run twice over for longer than this. */
const LONGEST_REPEAT_MS = 10_000;

/** Only the project's own code could mind the recorder, or a command that looks at its variables. */
function mayNotice(check: Check, { shared, files, wasRecorded }: Trace, root: string): boolean {
  const tools = toolsOf(check);
  if (
    tools.length === check.calls.length &&
    tools.length > 0 &&
    tools.every(({ kinds }) => isStatic(kinds[0]))
  )
    return false;
  const isOwn = (path: string): boolean => isInside(root, path) && !isSetting(gitPath(root, path));
  return (
    files.size > 0 ||
    (wasRecorded && [...shared.paths.read].some(isOwn)) ||
    /NODE_OPTIONS|PYTHONPATH/.test(JSON.stringify([check.command, check.calls]))
  );
}

/** A result if the check passes only unobserved, or is flaky. Else the failures now known to be real. */
export async function askWithoutObserving(
  run: Execution,
  check: Check,
  launch: Launch,
  { result, trace, results }: Attempt,
  previous: Observed | undefined,
  observeAgain: () => Promise<Attempt>,
): Promise<{ result: CheckResult } | { confirmed: string[] }> {
  const known = previous?.confirmed ?? [];
  const hasFailed = result.status === "failed" && result.exitCode !== 0;
  if (!hasFailed || !trace || !results || !mayNotice(check, trace, launch.root))
    return { confirmed: known };
  // One real failure settles the verdict.
  const failing = results.isComplete && results.tests ? [...results.files] : [];
  const files =
    failing.length > 0 ? [failing.find((it) => known.includes(it)) ?? `${failing[0]}`] : [];
  const keys = files.length > 0 ? files : [digest([result.exitCode]).slice(0, 16)];
  const isTooLong = previous && files.length === 0 && result.durationMs > LONGEST_REPEAT_MS;
  if (isTooLong || keys.every((key) => known.includes(key))) return { confirmed: known };

  const quiet = new Session({
    signal: AbortSignal.any([
      launch.signal,
      timeLimit(Math.max(LONGEST_REPEAT_MS, 3 * result.durationMs)),
    ]),
  });
  const { onResults: _, ...rest } = launch;
  const request = files.length > 0 ? { files: files.map((it) => join(launch.root, it)) } : {};
  const alone = await runOnce(
    check,
    { ...rest, session: quiet, signal: quiet.signal, request },
    "run",
  );
  quiet.close();
  if (alone.status !== "passed") {
    const isTold = alone.status === "failed";
    return {
      confirmed: [...new Set([...(isTold ? keys : []), ...known])].slice(0, MOST_CONFIRMED),
    };
  }
  run.session.inform(
    `${check.name} failed, and then passed unobserved. Looking whether that is the cause.`,
  );
  if ((await observeAgain()).result.status === "passed")
    return { result: { ...result, flaky: true } };
  const unobserved = await runCheck(check, launch);
  if (unobserved.status === "passed") {
    run.plan.receipts.limitObserving(check);
    run.session.warn(
      `${check.name} passes only when it is not observed, so from now on it is not, and any change runs all of it.`,
    );
  }
  return { result: unobserved };
}
