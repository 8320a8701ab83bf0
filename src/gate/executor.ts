import { isFault } from "../api/verdict.js";
import { pendingChecks } from "../plan/plan.js";
import { type Check, prepares } from "../project/checks.js";
import { readsOutside } from "../proof/doubt.js";
import type { Fingerprint } from "../receipts/fingerprint.js";
import type { Launch } from "../run/check.js";
import { existedBefore } from "../run/drift.js";
import { isNewLockfile } from "../run/first-run.js";
import { formatList } from "../util/format-list.js";
import { runPool } from "../util/pool.js";
import { DONE, type Execution, type ExecutionResult, isClean } from "./execution.js";
import { Fixer } from "./fixer.js";
import type { Try } from "./history.js";
import { isNewFault } from "./whose.js";

/** One pass over a plan's pending checks, in order. */
export async function execute(run: Execution): Promise<ExecutionResult> {
  const end = await runAndClose(run);
  // Only now is the private checkout, with its install, free for the base.
  if (end.kind === "done") await attribute(run);
  return end;
}

async function attribute(run: Execution): Promise<void> {
  if (run.plan.checks.some(({ result }) => isFault(result)))
    await (await import("./on-base.js")).attributeFailures(run);
}

/** Whether these checks end the run. At a stop, an old failure must not hide one of the agent's. */
async function haveFault(run: Execution, batch: readonly Check[]): Promise<boolean> {
  if (run.plan.changeset.trigger === "agent") await attribute(run);
  return batch.some((check) => isNewFault(run.planned(check).result));
}

async function runAndClose(run: Execution): Promise<ExecutionResult> {
  const fixer = new Fixer(run);
  try {
    const end = await runBatches(run, fixer);
    if (end.kind !== "stale" || !run.worktree.giveBack) return end;
    return run.giveBack(`${formatList([end.path])} changed in the working tree`);
  } finally {
    fixer.close();
    await run.worktree.close?.();
  }
}

async function runBatches(run: Execution, fixer: Fixer): Promise<ExecutionResult> {
  let faulty = false;
  for (const due of batches(pendingChecks(run.plan))) {
    if (run.session.stop || (faulty && !run.rules.keepGoing)) break;
    // What needs a build that was broken already can tell nothing of an agent's work.
    const broken = run.plan.checks.filter(({ result }) => result.onBase === "fails");
    const batch = due.filter((check) => !broken.some((it) => prepares(it.check, check)));
    if (batch.length === 0) continue;
    const end = (await movedBefore(run, batch)) ?? (await runBatch(run, fixer, batch));
    // A failure on the right content tells more than that the content moved after it.
    if (end.kind === "stale" && faulty) break;
    if (end.kind !== "done") return end;
    faulty ||= await haveFault(run, batch);
  }
  await warnOfChanges(run);
  return DONE;
}

/** What an earlier check did not read may have changed, and these checks may read it. */
async function movedBefore(run: Execution, batch: Check[]): Promise<ExecutionResult | undefined> {
  const { drift, worktree, plan } = run;
  const moved = await drift.sinceStart();
  for (const check of batch) {
    const path = await drift.edited(check, worktree.start);
    if (path !== undefined) return { kind: "stale", check: check.name, path };
    if (worktree.kind === "own" && moved.some(isNewLockfile)) return { kind: "restart" };
    // A file that the pushed commit lacks could be what makes the check pass.
    if (worktree.kind !== "borrowed") continue;
    const added = await plan.changeset.impact.firstRead(check, moved);
    if (added !== undefined) return { kind: "stale", check: check.name, path: added };
  }
  return undefined;
}

async function runBatch(run: Execution, fixer: Fixer, batch: Check[]): Promise<ExecutionResult> {
  if (await run.rules.waitsFor?.(batch)) return { kind: "restart" };
  const onCopy = batch[0] && (await fixer.runOnCopy(batch[0]));
  if (onCopy) return onCopy;
  const { drift, session } = run;
  const { receipts, changeset } = run.plan;
  const ranOn = drift.latest;
  const siblings = new AbortController();
  const signal = AbortSignal.any([session.signal, siblings.signal]);

  async function runOne(check: Check): Promise<ExecutionResult> {
    const reused = await run.reusePass(check);
    if (reused) return run.settle(check, reused);
    const before = await receipts.fingerprint(check);
    const tries: Try[] = [];
    const onResults: Launch["onResults"] = (results, output) => tries.push({ results, output });
    const result = await fixer.start(check, { signal, grouped: batch.length > 1, onResults });
    if (await run.lacksBuild(check)) return { kind: "restart" };
    if (isFault(result) && !run.rules.keepGoing) siblings.abort();
    const voided = isFault(result) ? await run.revoke(check, ranOn) : [];
    if (!isClean(result) && result.status !== "failed") return run.settle(check, result);

    const [now, after] = await Promise.all([drift.look(), receipts.fingerprint(check)]);
    const rewritten = check.run ? [] : await changeset.compare(ranOn, now);
    if (rewritten.length > 0) return fixer.afterRewrite(check, result, rewritten);
    const path =
      (await drift.edited(check, run.worktree.start, now)) ??
      (await drift.disturbed(check, now)) ??
      (await run.noticed(check, await drift.unverified(now))) ??
      changedInput(before, after);
    if (path !== undefined) return run.afterEdit(check, result, path);
    const contentMoved = (await drift.edited(check, ranOn, now)) !== undefined;
    await run.record(check, ranOn, { passed: isClean(result), contentMoved, before, after });
    const lacking = run.worktree.giveBack && run.lacking(check);
    if (lacking) return run.giveBack(readsOutside(check, lacking));
    if (contentMoved || !before || !after || before.toolchain !== after.toolchain)
      return run.settle(check, result);
    const steady = { result, content: ranOn, fingerprint: after, tries, voided };
    return run.settle(check, await run.compared(check, steady));
  }

  const ends: ExecutionResult[] = [];
  const goesOn = (): boolean => !signal.aborted && ends.every(({ kind }) => kind === "done");
  await runPool(batch, batch[0]?.packageScope?.jobs ?? batch.length, goesOn, async (check) => {
    try {
      ends.push(await runOne(check));
    } catch (error) {
      siblings.abort();
      throw error;
    }
  });
  const end = ends.find(({ kind }) => kind !== "done") ?? (await fixer.fixFailures(batch));
  const results = batch.map((check) => run.planned(check).result);
  if (end.kind !== "done" || session.stop || (await haveFault(run, batch))) return end;
  // A failure that has been set aside cut these short.
  const rest = batch.filter((_, at) => /cancelled|pending/.test(`${results[at]?.status}`));
  return rest.length > 0 && rest.length < batch.length ? runBatch(run, fixer, rest) : DONE;
}

async function warnOfChanges({ worktree, drift, session }: Execution): Promise<void> {
  if (worktree.kind === "checkout") return;
  const moved = await drift.sinceStart();
  const paths = moved.map(({ path }) => path).filter((path) => !session.fixed.has(path));
  if (paths.length === 0) return;
  const what = moved.some(existedBefore) ? "Files changed" : "New files appeared";
  const advice = "If a check writes them, add them to .gitignore.";
  session.warn(`${what} during the run and are not verified: ${formatList(paths)}. ${advice}`);
}

function changedInput(before?: Fingerprint, after?: Fingerprint): string | undefined {
  return [...(before?.files ?? [])].find(([path, hash]) => after?.files.get(path) !== hash)?.[0];
}

/** The checks that run together. One that has only `fix` runs alone: it may rewrite anything. */
function batches(checks: readonly Check[]): Check[][] {
  return [...new Set(checks.map(({ stage }) => stage))].flatMap((stage) => {
    const members = checks.filter((check) => check.stage === stage);
    const alone = members.filter(({ run }) => !run).map((check) => [check]);
    return [...alone, members.filter(({ run }) => run)].filter((batch) => batch.length > 0);
  });
}
