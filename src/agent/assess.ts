import type { GateEvent } from "../api/events.js";
import { reasonWithoutOutput, type Verdict } from "../api/verdict.js";
import type { Conclusion } from "../gate/conclude.js";
import { isNewFault } from "../gate/whose.js";
import { verifyWorkingTree } from "../gate/working-tree.js";
import { comparer } from "../git/content.js";
import { Capture } from "../output/excerpt.js";
import { timeLimit } from "../system/clock.js";
import { EXIT, EXIT_INTERNAL } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import { type Assessment, type StopRequest, scopeOf } from "./assessment.js";
import { failureFeedback, policyFeedback, rewroteLine } from "./feedback.js";
import { stopBudgetMs } from "./hook-entries.js";
import { noteObjections, objectionsTo } from "./objections.js";
import { Approvals } from "./policy/approvals.js";

/** Judges a turn's work: first by policy, since a weakened gate's word is worth nothing. */
export async function assess(stop: StopRequest): Promise<Assessment> {
  const { file, turn } = stop;
  const { open, agreed } = await objectionsTo(stop);
  for (const [at, { decision, path, rule }] of [...open, ...agreed].slice(0, 100).entries()) {
    const approved = at >= open.length;
    file.record(turn.run, { kind: "policy", at: "stop", decision, path, rule, approved });
  }
  if (open.length > 0) {
    await noteObjections(stop, open);
    const reason = `policy protects ${formatList(open.map(({ path }) => path))}`;
    const feedback = policyFeedback(open);
    return { kind: "failed", reason, fixed: [], position: -1, feedback, byPolicy: true };
  }
  const deadlineMs = stopBudgetMs(stop.context);
  const late = timeLimit(deadlineMs);
  const [checked, ran] = await assessChecks(stop, deadlineMs, late);
  if (checked.kind !== "passed" && checked.kind !== "inherited") return checked;
  const { assessGoal } = await import("./goal/conclude.js");
  const assessment = await assessGoal(stop, checked, ran, late);
  const approvals = new Approvals(stop.repo.root);
  if (assessment.kind === "passed")
    for (const { path, entry } of agreed) approvals.spend(path, entry);
  return assessment;
}

/** Also names the checks that came to a result on this content. */
async function assessChecks(
  stop: StopRequest,
  deadlineMs: number,
  late: AbortSignal,
): Promise<[Assessment, ran: string[]]> {
  const { file, turn, signal } = stop;
  const running = new Map<string, Capture>();
  const outputs = new Map<string, Capture | undefined>();
  const onEvent = (event: GateEvent): void => {
    if (event.kind === "started") running.set(event.name, new Capture());
    if (event.kind === "output") running.get(event.name)?.add(event.chunk);
    // Taken at the result, so that the output of a fix that follows does not replace the fault's.
    if (event.kind === "checked") outputs.set(event.check.name, running.get(event.check.name));
  };
  const options = { ...scopeOf(stop), signal: AbortSignal.any([signal, late]), onEvent };
  // Waiting for a busy machine must leave time for the checks.
  const longestWaitMs = deadlineMs / 4;
  const changes = await comparer(stop.repo.root)(stop.from, stop.now);
  const files = new Set(changes.map(({ path }) => path).filter(stop.context.mayFix ?? Boolean));
  const start = file.startOf(turn);
  const scope = { start: start ?? stop.from, isGuessed: !start || turn.guessed === true, files };
  const transcript = file.transcript(turn.run);
  const sessionOptions = { transcript, roughChanges: true, longestWaitMs, deadlineMs, turn: scope };
  let hasNoChecks = false;
  const onConclusion = ({ code }: Conclusion): void => {
    hasNoChecks = code === "no-checks";
  };
  const verdict = await verifyWorkingTree(options, "agent", { ...sessionOptions, onConclusion });
  const ran = verdict.checks.filter(({ status }) => /^(passed|cached|failed)$/.test(status));
  const assessment = assessVerdict(stop, verdict, outputs, { isLate: late.aborted, hasNoChecks });
  return [assessment, ran.map(({ name }) => name)];
}

function assessVerdict(
  { context, file }: StopRequest,
  verdict: Verdict,
  outputs: ReadonlyMap<string, Capture | undefined>,
  { isLate, hasNoChecks }: { isLate: boolean; hasNoChecks: boolean },
): Assessment {
  const { fixed, checks } = verdict;
  const stale = verdict.outcome === "stale";
  const reason = reasonWithoutOutput(verdict);
  const hasGaps = checks.some(({ status }) => status === "uncovered");
  if (verdict.exitCode === 0)
    return { kind: "passed", reason, fixed, caveats: caveatsOf(verdict), hasGaps };
  if (isLate) {
    const cut = checks.filter(({ status }) => status === "cancelled").map(({ name }) => name);
    const during = cut.length > 0 ? ` during ${formatList(cut)}` : "";
    return { kind: "hopeless", fixed, reason: `the hook's time limit was reached${during}` };
  }
  if (hasNoChecks || isHopeless(verdict)) return { kind: "hopeless", reason, fixed };
  const position = checks.findIndex(isNewFault);
  const others = checks.filter(({ onBase }) => onBase !== "fails");
  if (verdict.outcome === "failed" && position < 0 && others.length < checks.length) {
    const isWhole = !others.some(({ status }) => status === "pending" || status === "cancelled");
    return { kind: "inherited", reason, fixed, isWhole };
  }
  const feedback = failureFeedback({ ...verdict, checks: others }, outputs, file.dir, context.cwd);
  const { status, cause = "unresolved", tests: counts, failures = [] } = checks[position] ?? {};
  const isLasting = !stale && status === "failed" && /^(product|unresolved)$/.test(cause);
  const tests = counts ? failures.flatMap(({ file, name }) => (file ? { file, name } : [])) : [];
  return { kind: "failed", reason, fixed, position, feedback, stale, isLasting, tests };
}

function isHopeless({ outcome, exitCode }: Verdict): boolean {
  if (outcome === "deferred" || outcome === "interrupted") return true;
  return outcome === "error" && (exitCode === EXIT_INTERNAL || exitCode === EXIT.usage);
}

function caveatsOf({ warnings, fixed }: Verdict): string[] {
  return [...(fixed.length > 0 ? [rewroteLine(fixed)] : []), ...warnings];
}
