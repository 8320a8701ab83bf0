import { usersSite } from "../doors/working-tree.js";
import type { Snapshot } from "../git/snapshot.js";
import { someOf } from "../listing.js";
import { type Plan, pendingChecks } from "../plan/plan.js";
import type { Site } from "../run/site.js";
import type { Supervisor } from "../run/supervisor.js";
import type { Session } from "../session.js";

/** The user's working tree where that is the same thing as the commit, else a private checkout. */
export async function openPushSite(
  workingTree: Promise<Snapshot>,
  plan: Plan,
  session: Session,
  supervisor: Supervisor,
): Promise<Site> {
  const { survey } = plan;
  const standIn = whyNeverInPlace(plan) ?? (await workingTreeFor(plan, await workingTree));
  if (typeof standIn !== "string") return usersSite(plan, standIn, "borrowed");
  session.inform(`Checking ${survey.subject} in a private checkout: ${standIn}.`);
  return (await import("./checkout.js")).openCheckout(survey, session, supervisor);
}

function whyNeverInPlace(plan: Plan): string | undefined {
  if (plan.survey.doubt) return plan.survey.doubt;
  const rewriter = pendingChecks(plan).find(({ run }) => !run);
  return rewriter && `${rewriter.name} may rewrite files`;
}

/** The working tree's content if it can stand in for the commit, or else why it cannot. */
async function workingTreeFor(plan: Plan, snapshot: Snapshot): Promise<Snapshot | string> {
  const { content, compare, impact, differences, absent } = plan.survey;
  const apart = await compare(content, snapshot);
  for (const check of pendingChecks(plan)) {
    const path = await impact.firstRead(check, apart);
    if (path !== undefined) return `${someOf([path])} differs in the working tree`;
  }
  if (snapshot.absent.length === absent.length) return snapshot;
  const hidden = new Set(snapshot.absent);
  const path = differences.find((it) => hidden.has(it.path))?.path ?? `${snapshot.absent[0]}`;
  return `the working tree is sparse and lacks ${someOf([path])}`;
}
