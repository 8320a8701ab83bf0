import type { Options } from "../api/options.js";
import type { Changeset } from "../changes/changeset.js";
import { makePlan, type Plan, type PlanOptions, pendingChecks, resultsOf } from "../plan/plan.js";
import type { Supervisor } from "../process/supervisor.js";
import { saveProject } from "../project/cache.js";
import type { Check } from "../project/checks.js";
import { isCI } from "../project/environment.js";
import type { Session } from "../run/session.js";
import type { Worktree } from "../run/worktree.js";
import type { Admission } from "./admission.js";
import {
  type Conclusion,
  concludeDeferred,
  concludeError,
  concludePlan,
  concludeStale,
  concludeStop,
} from "./conclude.js";
import { announce } from "./plan-facts.js";

/** What a trigger hands to the gate: the content to verify, and a place to run checks on it. */
export interface Target {
  /** Looks at the content anew. It is asked again whenever the gate starts over. */
  changeset(): Promise<Changeset>;
  /** Throws what is known to stand in the way, before anything runs or waits. */
  refuse?(plan: Plan): Promise<void>;
  /** Undefined if the plan is out of date: `needsInstall` said so, or an install has confirmed a pass. */
  open(
    plan: Plan,
    session: Session,
    supervisor: Supervisor,
    needsInstall: (command: string) => Promise<boolean>,
  ): Promise<Worktree | undefined>;
}

export interface GateResult {
  conclusion: Conclusion;
  /** Absent if it never came to one. */
  plan?: Plan | undefined;
}

/** The pipeline: find the change, plan, run, conclude. It never throws. */
export async function runGate(
  target: Target,
  planOptions: PlanOptions,
  options: Options,
  session: Session,
): Promise<GateResult> {
  const fixesRun = new Set<string>();
  let plan: Plan | undefined;
  let supervisor: Supervisor | undefined;
  let hasWaited = false;
  let admission: Admission | undefined;

  async function attempt(): Promise<Conclusion> {
    const changeset = await target.changeset();
    session.begin(changeset.project);
    await saveProject(changeset.project);
    const earlier = plan;
    plan = await makePlan(changeset, planOptions, session.signal);
    if (hasWaited) keepPasses(earlier, plan);
    hasWaited = false;
    announce(plan, session);
    if (pendingChecks(plan).length === 0 || session.stop) return concludePlan(plan, options);

    const runner = await import("./runner.js");
    const current = plan;
    // Other gates see this one by its watchdog.
    supervisor ??= new runner.Supervisor(runner.LIGHT, changeset.project.config.spare);
    admission ??= new runner.Admission(options, session, supervisor, planOptions.only.length > 0);
    const queue = admission;
    await target.refuse?.(plan);
    if ((await queue.atStart(plan)) === "deferred") return concludeDeferred(options);
    // During a wait the content may move, or another gate may verify it.
    const waitsFor = async (batch: readonly Check[]): Promise<boolean> => {
      hasWaited = (await queue.beforeChecks(current, batch)) === "waited";
      return hasWaited;
    };
    const needsInstall = async (command: string): Promise<boolean> =>
      (await queue.beforeInstall(current, command)) !== "waited" ||
      (!session.stop &&
        pendingChecks(await makePlan(changeset, planOptions, session.signal)).length > 0);

    const fixing = !options.check && !isCI() && changeset.trigger !== "push";
    const mayFix = ({ name }: Check): boolean =>
      fixing && !fixesRun.has(name) && Boolean(fixesRun.add(name));
    const worktree = await target.open(plan, session, supervisor, needsInstall);
    if (!worktree) return attempt();
    const rules = { keepGoing: options.keepGoing === true, mayFix, waitsFor };
    const end = await runner.execute(
      new runner.Execution(plan, worktree, session, supervisor, rules),
    );
    if (end.kind === "restart") return attempt();
    return end.kind === "stale" ? concludeStale(end, options) : concludePlan(plan, options);
  }

  const conclusion = await attempt().catch(concludeError);
  await supervisor?.close();
  const checks = resultsOf(plan);
  return { conclusion: session.stop ? concludeStop(session.stop, checks) : conclusion, plan };
}

/** What passed ahead of a wait is told as this run's work, and not as a receipt from before. */
function keepPasses(earlier: Plan | undefined, plan: Plan): void {
  for (const planned of plan.checks) {
    const result = resultsOf(earlier).find(({ name }) => name === planned.check.name);
    const holds = planned.result.status === "cached" && !planned.check.prepare;
    if (holds && result?.status === "passed") planned.result = result;
  }
}
