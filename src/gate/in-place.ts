import { nestedWorktrees } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import { type Plan, pendingChecks } from "../plan/plan.js";
import { readsOutside } from "../proof/doubt.js";
import { findDoubts } from "../proof/index.js";
import { watchWrites } from "../run/drift.js";
import type { Worktree } from "../run/worktree.js";
import { formatList } from "../util/format-list.js";
import { installFault } from "./working-tree.js";

/** Why the working tree, with this content, cannot stand in for the planned commit. */
export async function whyCheckout(plan: Plan, snapshot: Snapshot): Promise<string | undefined> {
  const { changeset } = plan;
  if (changeset.project.config.push?.checkout === "always") return 'push.checkout is "always"';
  const checks = pendingChecks(plan);
  const rewriter = checks.find(({ run }) => !run);
  if (rewriter) return `${rewriter.name} may rewrite files`;
  const apart = await changeset.compare(changeset.content, snapshot);
  for (const check of checks) {
    const path = await changeset.impact.firstRead(check, apart);
    if (path !== undefined) return `${formatList([path])} differs in the working tree`;
    const lacking = await plan.receipts.seenOutside(check);
    if (lacking) return readsOutside(check, lacking);
  }
  const [[doubt], fault] = await Promise.all([findDoubts(changeset, snapshot), installFault(plan)]);
  return doubt?.problem ?? fault?.message.replace(/^The/, "the").replace(/\.$/, "");
}

/** The user's working tree, standing in for a commit. */
export async function borrowedWorktree(
  plan: Plan,
  start: Snapshot,
  giveBack: (why: string) => void,
): Promise<Worktree> {
  const { repo, dir, files } = plan.changeset.project;
  const confinement = { nested: nestedWorktrees(repo), turn: undefined };
  const place = { root: repo.root, dir, inherited: process.env };
  const written = watchWrites(plan.changeset.project, await files.list());
  return { ...place, kind: "borrowed", repo, start, confinement, giveBack, written };
}
