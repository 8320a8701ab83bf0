import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Options } from "../api/options.js";
import { isFault } from "../api/verdict.js";
import { type Destination, findPushBase } from "../changes/base/push.js";
import { changesetOf } from "../changes/changeset.js";
import type { FoundConfig } from "../config/load.js";
import { locateConfig } from "../config/settings.js";
import { type GateResult, runGate, type Target } from "../gate/pipeline.js";
import { planOptionsOf } from "../gate/request.js";
import { hasObject, type Tip, tipOf } from "../git/objects.js";
import { findRepository, type Repository } from "../git/repository.js";
import { takeSnapshot } from "../git/snapshot.js";
import { type Plan, pendingChecks, resultsOf } from "../plan/plan.js";
import { projectOf } from "../project/load.js";
import { keptResolutions } from "../receipts/resolutions.js";
import type { Session } from "../run/session.js";
import { GateError } from "../util/errors.js";
import { excuseFor } from "./excuses.js";
import { type PushedRef, shortName } from "./refs.js";

/** SSH servers drop an idle connection after some minutes, and git holds one open meanwhile. */
const LONG_RUN_MS = 2 * 60_000;

interface Push {
  tip: Tip;
  to: Destination;
  /** Set once its checks go to a private checkout: those that have passed in the working tree. */
  passedHere?: ReadonlySet<string>;
}

/** Verifies the tip of each pushed ref, and stops at the first that does not pass. */
export async function verifyPush(
  remote: string,
  refs: readonly PushedRef[],
  options: Options,
  session: Session,
): Promise<GateResult> {
  const planOptions = planOptionsOf(options, "push");
  const repo = await repositoryOf(options.cwd ?? ".");
  const reason = "no code is being pushed";
  let shown: GateResult = { conclusion: { outcome: "skipped", exitCode: 0, reason } };
  for (const push of await pushesOf(repo, remote, refs)) {
    const found = await locateConfig(repo, { config: options.config, commit: push.tip.commit });
    const excuse = await excuseFor(repo, push.tip.commit, push.to, found);
    if (excuse) {
      session.inform(`${shortName(push.to.ref)} is not checked: ${excuse}.`);
      continue;
    }
    const result = await runGate(commitTarget(repo, push, found), planOptions, options, session);
    if (result.conclusion.exitCode !== 0) return refusal(result, push, options);
    if (weightOf(result) >= weightOf(shown)) shown = result;
  }
  if (session.elapsedMs >= LONG_RUN_MS) {
    session.inform("If the remote has hung up meanwhile, push again: that will be instant.");
  }
  return shown;
}

/** The hook names the project's folder, which the checked-out branch may not have. */
export async function repositoryOf(folder: string): Promise<Repository> {
  if (existsSync(folder) || isAbsolute(folder)) return findRepository(folder);
  const repo = await findRepository(".");
  return { ...repo, cwd: join(repo.cwd, folder) };
}

/** The refs that carry code, each with its commit. */
async function pushesOf(
  repo: Repository,
  remote: string,
  refs: readonly PushedRef[],
): Promise<Push[]> {
  const code = refs.filter(({ id, name }) => id && !name.startsWith("refs/notes/"));
  const pushes = code.map(async ({ name, id = "", remoteId }): Promise<Push[]> => {
    const [tip, theirs] = await Promise.all([
      tipOf(repo.root, id),
      remoteId ? tipOf(repo.root, remoteId) : undefined,
    ]);
    if (tip) return [{ tip, to: { remote, ref: name, tip: theirs?.commit } }];
    if (await hasObject(repo.root, `${id}^{}`)) return [];
    const message = `${name} cannot be verified: ${id} is not in this clone.`;
    throw new GateError("usage", message, "npx verify doctor");
  });
  return (await Promise.all(pushes)).flat();
}

function subjectOf({ tip, to }: Push): string {
  return `${shortName(to.ref)} (${tip.commit.slice(0, 7)})`;
}

function commitTarget(repo: Repository, push: Push, found: FoundConfig | undefined): Target {
  const { commit, tree } = push.tip;
  /** Why the working tree stopped standing in for the commit. */
  let givenBack: string | undefined;
  let hasReplanned = false;
  return {
    changeset: async () => {
      const [project, base] = await Promise.all([
        projectOf(repo, found, commit),
        findPushBase(repo, commit, push.to, found?.config.base),
      ]);
      const content = { tree, edits: [] };
      const subject = subjectOf(push);
      const known = { trigger: "push", subject, project, content, base, absent: [] } as const;
      const changeset = await changesetOf(known);
      const hasModules = base.commit
        ? changeset.differences.some(({ to }) => to?.startsWith("160000"))
        : (await project.files.read(".gitmodules")) !== undefined;
      if (hasModules) await (await import("./submodules.js")).refuseUnpushedSubmodules(changeset);
      return changeset;
    },
    open: async (plan, session, supervisor, needsInstall) => {
      const { borrowedWorktree, whyCheckout } = await import("../gate/in-place.js");
      const snapshot = givenBack ? undefined : await takeSnapshot(repo);
      const reason = snapshot ? await whyCheckout(plan, snapshot) : givenBack;
      if (snapshot && !reason) return borrowedWorktree(plan, snapshot, (why) => (givenBack = why));
      session.inform(`Checking ${plan.changeset.subject} in a private checkout: ${reason}.`);
      const passedHere = new Set<string>();
      for (const check of pendingChecks(plan))
        if (snapshot && (await plan.receipts.passedOn(check, snapshot))) passedHere.add(check.name);
      const { NeedlessInstall, openCheckout } = await import("../checkout/checkout.js");
      const known = `${keptResolutions(repo.root)}`;
      const checkout = await openCheckout(plan.changeset, session, supervisor, needsInstall).catch(
        (error) => (error instanceof NeedlessInstall ? undefined : Promise.reject(error)),
      );
      // With no lockfile, this install may be the proof that passes in the working tree lacked.
      const isNews = !hasReplanned && `${keptResolutions(repo.root)}` !== known;
      if (isNews && (await isAnyCovered(plan).catch(() => false))) {
        hasReplanned = true;
        await checkout?.close?.();
        return undefined;
      }
      if (checkout) push.passedHere = passedHere;
      return checkout;
    },
  };
}

async function isAnyCovered(plan: Plan): Promise<boolean> {
  for (const check of pendingChecks(plan)) if (await plan.receipts.cover(check)) return true;
  return false;
}

/** Of several refs that pass, the verdict tells of the one with the most to tell. */
function weightOf({ plan }: GateResult): number {
  const weights: Record<string, number> = { cached: 1, passed: 2, uncovered: 3 };
  const all = resultsOf(plan);
  return Math.max(0, ...all.map(({ status }) => weights[status] ?? 0));
}

async function refusal(
  { conclusion, plan }: GateResult,
  push: Push,
  options: Options,
): Promise<GateResult> {
  const { outcome } = conclusion;
  let { reason, next } = conclusion;
  const fault = resultsOf(plan).find(isFault);
  if (outcome === "deferred") next = "Push again.";
  if (plan && fault?.onBase === "fails" && !push.passedHere?.has(fault.name)) {
    const { pushAnyway } = await import("./anyway.js");
    next = `Mend it, or push anyway: ${await pushAnyway(plan, push.tip.commit, push.to)}`;
  } else if (plan && fault && push.passedHere) {
    const lacks = await (await import("./explain.js")).whatCommitLacks(plan);
    const { supplyAndPush } = await import("./advice.js");
    const problems = lacks.map(({ problem }) => problem).join("; ");
    const lead = push.passedHere.has(fault.name)
      ? "It passes in your working tree, but"
      : "The commit was checked, not your working tree, where";
    if (problems) reason += `\n${lead} ${problems}.`;
    // With no sign that the difference is the cause, the commit is simply broken.
    next =
      lacks[0] && (lacks[0].isNamed || push.passedHere.has(fault.name))
        ? await supplyAndPush(plan, lacks, push.to)
        : `Commit the fix and push again. With the commit checked out, this repeats the check: ${next}`;
  }
  if (plan && fault && fault.onBase !== "fails" && !push.passedHere?.has(fault.name)) {
    const { mendAndPush } = await import("./advice.js");
    next = (await mendAndPush(plan, fault, push.to, options)) ?? next;
  }
  reason = `${subjectOf(push)} is refused: ${reason}`;
  return { plan, conclusion: { ...conclusion, reason, ...(next && { next }) } };
}
