import { join } from "node:path";
import type { Options } from "../api/options.js";
import type { Trigger, Verdict } from "../api/verdict.js";
import { workingTreeChangeset } from "../changes/changeset.js";
import { findRepository, nestedWorktrees } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import { hookWarning } from "../git-hook/warning.js";
import { type Plan, pendingChecks } from "../plan/plan.js";
import { canBeSettled } from "../proof/doubt.js";
import { NODE_MANAGER } from "../tools/node/managers/index.js";
import type { GateError } from "../util/errors.js";
import { runGate, type Target } from "./pipeline.js";
import { planOptionsOf } from "./request.js";
import { type SessionOptions, withSession } from "./with-session.js";

/** Runs the gate on the working tree, for a person, CI or an agent. */
export function verifyWorkingTree(
  options: Options,
  trigger: Trigger,
  sessionOptions: SessionOptions = {},
): Promise<Verdict> {
  return withSession(options, sessionOptions, async (session) => {
    const planOptions = planOptionsOf(options, trigger);
    const repo = await findRepository(options.cwd ?? process.cwd());
    const target: Target = {
      changeset: async () => {
        const changeset = await workingTreeChangeset(repo, trigger, options);
        const warning = trigger !== "ci" && (await hookWarning(changeset.project));
        if (warning) session.warn(warning);
        return changeset;
      },
      refuse: async (plan) => {
        const fault = await installFault(plan);
        if (fault) throw fault;
      },
      open: async (plan) => {
        const { changeset } = plan;
        const start = changeset.content as Snapshot;
        const { findDoubts } = await import("../proof/index.js");
        const all = await findDoubts(changeset, start);
        const doubts = all.filter(({ resolution }) => !resolution);
        const awaitedInstalls = all.flatMap(({ resolution }) => resolution ?? []);
        const place = { root: repo.root, dir: changeset.project.dir, inherited: process.env };
        const confinement = { nested: nestedWorktrees(repo), turn: sessionOptions.turn };
        const { watchWrites } = await import("../run/drift.js");
        const mayCount = doubts.every(canBeSettled);
        const watched = mayCount ? await changeset.project.files.list() : [];
        const written = watchWrites(changeset.project, watched);
        return {
          ...place,
          kind: "own",
          repo,
          start,
          doubts,
          awaitedInstalls,
          confinement,
          written,
        };
      },
    };
    return runGate(target, planOptions, options, session);
  });
}

/** Why the pending checks cannot run on what is installed in the working tree. */
export async function installFault(plan: Plan): Promise<GateError | undefined> {
  const { repo, dir } = plan.changeset.project;
  const [{ installProblem }, { foreignPackage }] = await Promise.all([
    import("../proof/install-problem.js"),
    import("../proof/foreign-packages.js"),
  ]);
  const checks = pendingChecks(plan);
  // A `prepare` check may be the very one that installs.
  const firstPrepare = checks.findIndex(
    ({ prepare, command }) => prepare && INSTALLS.test(command),
  );
  const exposed = firstPrepare < 0 ? checks : checks.slice(0, firstPrepare);
  const folders = [...new Set(exposed.map((check) => join(dir, check.cwd)))];
  for (const folder of folders) {
    const problem = await installProblem(repo.root, folder);
    if (problem) return problem;
  }
  return foreignPackage(repo, folders);
}

const INSTALLS = new RegExp(`\\b${NODE_MANAGER} (ci|i|install)\\b`);
