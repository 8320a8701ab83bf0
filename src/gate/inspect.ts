// The two commands that only look: they run no check and write nothing.

import type { Options } from "../api/options.js";
import type {
  CheckResult,
  PlanReport,
  PushForecast,
  StatusReport,
  Trigger,
} from "../api/verdict.js";
import { workingTreeChangeset } from "../changes/changeset.js";
import { findRepository } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import type { World } from "../observe/observation.js";
import { makePlan, type Plan, type PlanOptions, pendingChecks, resultsOf } from "../plan/plan.js";
import type { Check } from "../project/checks.js";
import { NoChecks, type Project } from "../project/load.js";
import { demandOf } from "../receipts/scope.js";
import { formatList } from "../util/format-list.js";
import { globMatcher } from "../util/glob.js";
import { again } from "./again.js";
import { concludeError, coverageGaps } from "./conclude.js";
import { factsOf, warningsOf } from "./plan-facts.js";
import { defaultTrigger, planOptionsOf } from "./request.js";
import { passedBefore } from "./reused-calls.js";
import { pasteable } from "./with-session.js";

async function planOf(
  options: Options,
  trigger: Trigger,
  override: Partial<PlanOptions> = {},
): Promise<Plan> {
  const planOptions = { ...planOptionsOf(options, trigger), ...override };
  const repo = await findRepository(options.cwd ?? process.cwd());
  return makePlan(await workingTreeChangeset(repo, trigger, options), planOptions, options.signal);
}

/** Globs that match nothing keep a check from ever being due, and are usually a mistake. */
async function idlePaths({ checks, files, folder }: Project): Promise<string[]> {
  const narrowed = checks.filter(({ paths }) => paths);
  const all = narrowed.length > 0 ? await files.list() : [];
  return narrowed
    .filter(({ paths = [] }) => !all.some(globMatcher(paths, folder)))
    .map(
      ({ name }) => `The paths of ${name} match no file. They are relative to the config's folder.`,
    );
}

async function withSources(
  results: CheckResult[],
  project: Project,
): Promise<Pick<PlanReport, "checks" | "leftOut" | "offered">> {
  const [{ originOf }, { keyFor }] = await Promise.all([
    import("../project/origin.js"),
    import("../project/check-keys.js"),
  ]);
  const sourceOf = async (check: Check | undefined): Promise<{ source?: string }> => {
    const source = check && (await originOf(check, project));
    return source ? { source } : {};
  };
  const known = [...project.checks, ...project.offered];
  const checks = results.map(async (result) => ({
    ...result,
    ...(await sourceOf(
      project.checks.find(({ name }) => name === result.name) ??
        project.lacking.find(({ name }) => name === result.name)?.check,
    )),
  }));
  const offered = project.offered
    .filter(({ step }) => step !== "build")
    .map(async (check) => ({
      name: keyFor(check, known),
      step: check.step,
      command: check.command,
      ...(await sourceOf(check)),
    }));
  const { leftOut } = project;
  return { checks: await Promise.all(checks), leftOut, offered: await Promise.all(offered) };
}

/** As things are now: a build that runs first may make more files due. */
async function withDueFiles(result: CheckResult, plan: Plan): Promise<CheckResult> {
  const { project, content, trigger } = plan.changeset;
  const check = project.checks.find(({ name }) => name === result.name);
  if (!check || result.status !== "pending" || plan.fresh || project.config.observe === false)
    return result;
  const [observations, now] = await Promise.all([
    plan.receipts.observations(),
    plan.receipts.fingerprint(check),
  ]);
  const world = (): Promise<World> => observations.world(check, content, project.repo.root);
  const selection =
    now &&
    (await observations.select(check, now, demandOf(trigger, project.config), content, world));
  if (!selection) return result;
  const { whole, due, reused, calls, from } = selection;
  const reasons = [result.reason, ...(calls.length > 0 ? [passedBefore(calls)] : [])].join("; ");
  if (Object.keys(from.observation.files).length === 0) return { ...result, reason: reasons };
  if (whole) return { ...result, reason: `${result.reason}; all its files run, since ${whole}` };
  const reason = `${reasons}; ${reused.length} of its files passed before, and any without a receipt runs`;
  return { ...result, reason, dueFiles: due.map(([path, why]) => ({ path, reason: why })) };
}

async function failure(
  error: unknown,
): Promise<Omit<PlanReport, "contention" | "leftOut" | "offered">> {
  const facts = await factsOf(undefined, false);
  return { schema: 1, ...pasteable(concludeError(error)), ...facts, warnings: [] };
}

export async function inspectPlan(options: Options): Promise<PlanReport> {
  try {
    const plan = await planOf(options, defaultTrigger());
    const { BusyMonitor } = await import("../run/busy/monitor.js");
    const [facts, sighting] = await Promise.all([
      factsOf(plan, true),
      new BusyMonitor(plan.changeset.project.config.busy?.patterns ?? []).look(),
    ]);
    const due = pendingChecks(plan).map(({ name }) => name);
    const reason = due.length > 0 ? `would run ${formatList(due)}` : "nothing would run";
    const warnings = [...warningsOf(plan), ...(await idlePaths(plan.changeset.project))];
    const detailed = await Promise.all(facts.checks.map((it) => withDueFiles(it, plan)));
    const sourced = await withSources(detailed, plan.changeset.project);
    return {
      schema: 1,
      exitCode: 0,
      reason,
      ...facts,
      ...sourced,
      warnings,
      contention: sighting?.contention ?? [],
    };
  } catch (error) {
    const leftOut = error instanceof NoChecks ? error.leftOut : [];
    return { ...(await failure(error)), contention: [], leftOut, offered: [] };
  }
}

async function forecastPush(plan: Plan, options: Options): Promise<PushForecast> {
  const changeset = { ...plan.changeset, trigger: "push" } as const;
  const planOptions = { ...planOptionsOf(options, "push"), skip: [] };
  const push = await makePlan(changeset, planOptions, options.signal);
  if (pendingChecks(push).length === 0) return { place: "nowhere" };
  const { whyCheckout } = await import("./in-place.js");
  const reason = await whyCheckout(push, changeset.content as Snapshot);
  return reason ? { place: "checkout", reason } : { place: "working tree" };
}

export async function inspectStatus(
  options: Options,
  exact = true,
  trigger = defaultTrigger(),
): Promise<StatusReport> {
  try {
    // Leaving a check out of a run does not verify the content.
    const plan = await planOf(options, trigger, { asked: false, skip: [] });
    const lacking = pendingChecks(plan).map(({ name }) => name);
    const gaps = options.strict ? coverageGaps(plan) : undefined;
    const verified = lacking.length === 0 && !gaps;
    const anyDue = resultsOf(plan).some(({ status }) => status === "cached");
    const uncovered = resultsOf(plan).some(({ status }) => status === "uncovered");
    const good = [
      anyDue ? "every due check has passed on this content" : "no check has to run",
      plan.partial && "partial: only the checks named by --only were considered",
      uncovered && coverageGaps(plan),
    ]
      .filter(Boolean)
      .join("; ");
    const bad =
      lacking.length > 0 ? `not yet passed on this content: ${formatList(lacking)}` : gaps;
    return pasteable({
      schema: 1,
      exitCode: verified ? 0 : 1,
      verified,
      partial: plan.partial,
      reason: bad ?? good,
      ...(lacking.length > 0 && { next: again(options, ...(options.all ? ["--all"] : [])) }),
      ...(trigger !== "agent" && { push: await forecastPush(plan, options) }),
      ...(await factsOf(plan, exact)),
      warnings: warningsOf(plan),
    });
  } catch (error) {
    return { ...(await failure(error)), verified: false, partial: false };
  }
}
