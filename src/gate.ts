import {
  type Conclusion,
  concludeDeferred,
  concludeError,
  concludePlan,
  concludeStale,
  concludeStop,
} from "./conclude.js";
import type { Check } from "./config/checks.js";
import type { Options } from "./options.js";
import { makePlan, type Plan, pendingChecks, type Wishes } from "./plan/plan.js";
import { announce } from "./plan/report.js";
import type { Survey } from "./plan/survey.js";
import { isCI } from "./run/environment.js";
import type { Site } from "./run/site.js";
import type { Supervisor } from "./run/supervisor.js";
import type { Session } from "./session.js";

/** What a door hands to the gate: the content to verify, and a place to run checks on it. */
export interface Target {
  /** Looks at the content anew. It is asked again whenever the gate starts over. */
  survey(): Promise<Survey>;
  /** A check will run. What `open` will need from git can be under way while the runner loads. */
  expectRun?(): void;
  open(plan: Plan, session: Session, supervisor: Supervisor): Promise<Site>;
}

export interface Passage {
  conclusion: Conclusion;
  /** Undefined if it never came to one. */
  plan: Plan | undefined;
}

/** The pipeline: survey, plan, wait for a turn, run, conclude. It never throws. */
export async function passGate(
  target: Target,
  wishes: Wishes,
  options: Options,
  session: Session,
): Promise<Passage> {
  const fixesRun = new Set<string>();
  let plan: Plan | undefined;
  let supervisor: Supervisor | undefined;

  async function attempt(): Promise<Conclusion> {
    const survey = await target.survey();
    session.begin(survey.project);
    plan = await makePlan(survey, wishes, session.signal);
    announce(plan, session);
    if (pendingChecks(plan).length === 0 || session.stop) return concludePlan(plan, options);

    target.expectRun?.();
    const { awaitTurn, enter, Round } = await import("./run/index.js");
    if (!supervisor) {
      const focused = wishes.only.length > 0;
      supervisor = enter(survey.project.config, focused);
      const turn = focused
        ? "free"
        : await awaitTurn(survey.project.config, options, session, supervisor.watchdog);
      if (turn === "deferred") return concludeDeferred(options);
      supervisor.announceRun();
      // The content may have moved meanwhile, or another gate may have verified it.
      if (turn === "waited") return attempt();
    }

    const fixing = !options.check && !isCI() && survey.door !== "push";
    const mayFix = ({ name }: Check): boolean =>
      fixing && !fixesRun.has(name) && Boolean(fixesRun.add(name));
    const site = await target.open(plan, session, supervisor);
    const rules = { keepGoing: options.keepGoing === true, mayFix };
    const ending = await new Round(plan, site, session, supervisor, rules)
      .run()
      .finally(() => site.close?.());
    if (ending.kind === "restart") return attempt();
    return ending.kind === "stale" ? concludeStale(ending, options) : concludePlan(plan, options);
  }

  const conclusion = await attempt().catch(concludeError);
  await supervisor?.close();
  const checks = [...(plan?.results.values() ?? [])];
  return { conclusion: session.stop ? concludeStop(session.stop, checks) : conclusion, plan };
}
