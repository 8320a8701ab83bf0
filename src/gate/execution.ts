import type { CheckResult } from "../api/verdict.js";
import type { Content, Difference } from "../git/content.js";
import type { Snapshot } from "../git/snapshot.js";
import type { Input } from "../observe/observation.js";
import { type Plan, type PlannedCheck, pendingChecks } from "../plan/plan.js";
import type { Supervisor } from "../process/supervisor.js";
import { type Check, prepares, toolsOf } from "../project/checks.js";
import { checkEnvironment, type Place } from "../project/environment.js";
import { canBeSettled } from "../proof/doubt.js";
import { withPreparers } from "../receipts/fingerprint.js";
import { passOf } from "../receipts/receipts.js";
import { type RunFacts, scopeOfPass } from "../receipts/scope.js";
import type { Pass } from "../receipts/store.js";
import { type Launch, runCheck } from "../run/check.js";
import { Drift } from "../run/drift.js";
import { runNarrowed } from "../run/engine.js";
import { installsItself } from "../run/first-run.js";
import type { Session } from "../run/session.js";
import type { Worktree } from "../run/worktree.js";
import { Store } from "../store/store.js";
import { toMilliseconds } from "../util/duration.js";
import { formatList } from "../util/format-list.js";
import { History, type SteadyRun } from "./history.js";
import type { ObservedRun } from "./observer.js";
import { flakyWarning } from "./whose.js";

export interface Rules {
  keepGoing: boolean;
  /** Whether the check's `fix` may rewrite files now. It says yes once for each check. */
  mayFix(check: Check): boolean;
  /** Waits for the machine if these checks call for that, and says whether it did. */
  waitsFor?(batch: readonly Check[]): Promise<boolean>;
}

export type ExecutionResult =
  | { kind: "done" }
  /** The content is no longer the planned one, for a good reason. */
  | { kind: "restart" }
  | { kind: "stale"; check: string; path: string };

/** What a check read outside the repository, and which of those paths a fresh clone may lack. */
export interface Reach {
  inputs: Input[];
  lacking: string[];
}

export const DONE: ExecutionResult = { kind: "done" };

/** An engine that has no affected task need not be asked again about this content. */
export function isClean({ status }: CheckResult): boolean {
  return status === "passed" || status === "skipped";
}

/** A plan being run in one worktree: starts its checks, and writes down what came of each. */
export class Execution {
  readonly drift: Drift;
  readonly history: History;
  /** The time that runs on the base have taken. They share one limit. */
  baseSpentMs = 0;
  /** By the clock that files' times are on. */
  readonly startedAt = new Map<Check, number>();
  /** The checks whose run was as good as one in a fresh clone. */
  readonly proven = new Set<Check>();
  readonly reaches = new Map<Check, Reach>();
  readonly #observed = new Map<Check, ObservedRun>();

  constructor(
    readonly plan: Plan,
    readonly worktree: Worktree,
    readonly session: Session,
    readonly supervisor: Supervisor,
    readonly rules: Rules,
  ) {
    this.drift = new Drift(plan.changeset, worktree);
    this.history = new History(plan.receipts, worktree.kind === "checkout");
  }

  get baseLimitMs(): number {
    const { project, trigger } = this.plan.changeset;
    const { onBase = "30s" } = project.config;
    return onBase && trigger !== "ci" ? toMilliseconds(onBase) : 0;
  }

  /** Whether each `prepare` check that it needs has passed. */
  isPrepared(check: Check): boolean {
    return this.plan.checks.every(
      (it) =>
        !prepares(it.check, check) || it.result.status === "passed" || it.skippedFor === "no task",
    );
  }

  planned(check: Check): PlannedCheck {
    return this.plan.checks.find((it) => it.check === check) as PlannedCheck;
  }

  giveBack(reason: string): ExecutionResult {
    this.worktree.giveBack?.(reason);
    return { kind: "restart" };
  }

  async start(check: Check, launch: Launch): Promise<CheckResult> {
    const planned = this.planned(check);
    const inCheckout = this.worktree.kind === "checkout";
    this.startedAt.set(check, inCheckout ? Date.now() : new Store(this.worktree.dir).now());
    this.#observed.delete(check);
    if (this.#observes(check, launch)) {
      const { runObserved } = await import("./observer.js");
      const observed = await runObserved(this, check, launch, this.#contentOf(this.drift.latest));
      this.#observed.set(check, observed);
      return observed.result;
    }
    if (!planned.narrowing) return runCheck(check, launch);
    const result = await runNarrowed(check, planned.narrowing, launch, inCheckout);
    if (result.status === "skipped") planned.skippedFor = "no task";
    return result;
  }

  /** Whether a later check, such as a coverage report, may read what its tests leave. */
  feedsReport(check: Check): boolean {
    const readsResults = (it: Check): boolean =>
      it.stage >= check.stage && toolsOf(it).some(({ kinds }) => kinds.length === 0);
    return check.step === "test" && this.plan.checks.some((it) => readsResults(it.check));
  }

  /** If a private checkout confirms an earlier pass, this records that and gives the check's result. */
  async reusePass(check: Check): Promise<CheckResult | undefined> {
    const { kind, root, hasScriptedSetup } = this.worktree;
    const { receipts, fresh } = this.plan;
    if (kind !== "checkout" || fresh || check.prepare || !this.isPrepared(check)) return undefined;
    const found = await receipts.confirmedIn(check, root);
    if (!found) return undefined;
    if (found.writes || this.feedsReport(check))
      for (const it of pendingChecks(this.plan).filter(({ stage }) => stage > check.stage))
        if (it.prepare || !(await receipts.confirmedIn(it, root))) return undefined;
    const outside = [
      ...(found.pass.outside ?? []),
      ...this.#reachesOf(check).flatMap(({ inputs }) => inputs),
    ];
    receipts.record(check, {
      ...found.pass,
      ...(hasScriptedSetup && { hasScriptedSetup }),
      ...(outside.length > 0 && { outside }),
    });
    const reason = "it passed before, on all that it reads here";
    return {
      ...this.planned(check).result,
      status: "cached",
      reason,
      ...(await receipts.flakiness(check)),
    };
  }

  /** An engine keeps its own account, and `paths` are the user's word on what a check reads. */
  #observes(check: Check, { root }: Launch): boolean {
    const { changeset, receipts } = this.plan;
    if (changeset.project.config.observe === false || root !== this.worktree.root) return false;
    if (!check.run || check.paths || check.usesEngine) return false;
    const limit = receipts.observingLimit(check);
    return !limit || limit.why !== undefined;
  }

  /** What earlier checks leave in a private checkout follows from the commit. */
  #contentOf(snapshot: Snapshot): Content {
    return this.worktree.kind === "checkout" ? this.plan.changeset.content : snapshot;
  }

  /** Whether the check's run has shown that a build must come before it. */
  async lacksBuild(check: Check): Promise<boolean> {
    const observed = this.#observed.get(check);
    if (!observed?.looked?.length) return false;
    return (await import("./missing-build.js")).addsBuild(this, check, observed);
  }

  /** One of the differences that the check's run was seen to depend on. */
  async noticed(check: Check, differences: readonly Difference[]): Promise<string | undefined> {
    const observation = this.#observed.get(check)?.observation;
    return (
      observation && (await import("../observe/stale.js")).firstNoticed(observation, differences)
    );
  }

  #reachesOf(check: Check): Reach[] {
    const all = withPreparers(this.plan.changeset.project, check);
    return all.flatMap((it) => this.reaches.get(it) ?? []);
  }

  /** A path that the check or its build has read here, and that a fresh clone may lack. */
  lacking(check: Check): string | undefined {
    if (this.worktree.kind === "checkout") return undefined;
    return this.#reachesOf(check).flatMap(({ lacking }) => lacking)[0];
  }

  /** For a command that runs by itself. */
  launch(check: Check, place: Place = this.worktree): Launch {
    const { session, supervisor, plan } = this;
    const env = checkEnvironment(check, plan.changeset.project.config, place, plan.base);
    const { root, dir } = place;
    return { session, supervisor, root, dir, env, signal: session.signal, grouped: false };
  }

  async record(
    check: Check,
    ranOn: Snapshot,
    facts: Pick<RunFacts, "passed" | "contentMoved" | "before" | "after">,
  ): Promise<void> {
    const { kind, doubts = [], awaitedInstalls = [] } = this.worktree;
    const inCheckout = kind === "checkout";
    const wasWritten =
      (await this.drift.written(check)) ?? (await this.noticed(check, this.drift.touched));
    const all: RunFacts = {
      ...facts,
      // A pass on the output of a build that failed or was left out says nothing about the content.
      isPrepared: this.isPrepared(check),
      installsItself: installsItself(check),
      awaitedInstalls,
      place: inCheckout ? "checkout" : wasWritten || doubts.length > 0 ? "unproven" : "proven",
    };
    const content = this.#contentOf(ranOn);
    const { observation, ...rest } = this.#observed.get(check) ?? {};
    const isInstallProven = !wasWritten && doubts.every(canBeSettled);
    const { place: seen, more } =
      observation && "result" in rest
        ? await (await import("./observed-receipt.js")).recordObservation(
            this,
            check,
            { ...rest, observation },
            content,
            { ...all, isInstallProven },
          )
        : { place: all.place, more: {} };
    const place = this.lacking(check) ? "unproven" : seen;
    const outside = this.#reachesOf(check).flatMap(({ inputs }) => inputs);
    if (place !== "unproven") this.proven.add(check);
    const scope = scopeOfPass({ ...all, place });
    if (scope && facts.after)
      this.plan.receipts.record(check, {
        ...passOf(content, facts.after, scope, inCheckout),
        ...more,
        ...(this.worktree.hasScriptedSetup && { hasScriptedSetup: true }),
        ...(outside.length > 0 && { outside }),
      });
  }

  /** The result, with what earlier ones on the same content add to it. */
  async compared(check: Check, run: SteadyRun): Promise<CheckResult> {
    const isTelling = this.isPrepared(check) && run.result.status !== "skipped";
    const content = this.#contentOf(run.content as Snapshot);
    return isTelling ? this.history.add(check, { ...run, content }) : run.result;
  }

  /** Earlier checks may have added files, so the content that failed has two descriptions. */
  async revoke(check: Check, ranOn: Snapshot): Promise<Pass[]> {
    const { receipts, changeset } = this.plan;
    const voided: Pass[] = [];
    for (const content of new Set([changeset.content, ranOn]))
      voided.push(...(await receipts.recordFailure(check, content)));
    return voided;
  }

  settle(check: Check, result: CheckResult): ExecutionResult {
    const planned = this.planned(check);
    planned.result = { ...planned.result, ...result };
    this.session.emit({ kind: "checked", check: result });
    if (result.status === "passed" && result.flaky) this.session.warn(flakyWarning(result));
    return DONE;
  }

  async afterEdit(check: Check, result: CheckResult, path: string): Promise<ExecutionResult> {
    // Nobody else writes to a private checkout.
    if (this.worktree.kind === "checkout") return this.rewrote(check, result, [path]);
    const voided = { status: "cancelled", reason: `${path} changed while it ran` } as const;
    this.settle(check, result.status === "passed" ? { ...result, ...voided } : result);
    return { kind: "stale", check: check.name, path };
  }

  async rewrote(check: Check, result: CheckResult, paths: string[]): Promise<ExecutionResult> {
    await this.revoke(check, this.worktree.start);
    const reason = `rewrote ${formatList(paths)}`;
    return this.settle(check, { ...result, status: "failed", reason, cause: "product" });
  }

  fixed({ name }: Check, files: string[]): ExecutionResult {
    for (const file of files) this.session.fixed.add(file);
    this.session.emit({ kind: "fixed", name, files });
    return { kind: "restart" };
  }
}
