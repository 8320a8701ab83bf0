import { join } from "node:path";
import { passGate, type Target } from "../gate.js";
import { findRepository, type Repository } from "../git/repository.js";
import type { Snapshot } from "../git/snapshot.js";
import type { Options } from "../options.js";
import { type Plan, pendingChecks } from "../plan/plan.js";
import { surveyWorkingTree } from "../plan/survey.js";
import { wishesOf } from "../request.js";
import type { Site } from "../run/site.js";
import type { Session } from "../session.js";
import { hookWarning } from "../setup/warning.js";
import type { Door, Verdict } from "../verdict.js";
import { inSession, type Keeping } from "./finish.js";

/** Runs the gate on the working tree, for a person, CI or an agent. */
export function verifyWorkingTree(
  options: Options,
  door: Door,
  keeping: Keeping = {},
): Promise<Verdict> {
  return inSession(options, keeping, async (session) => {
    const wishes = wishesOf(options, door);
    const repo = await findRepository(options.cwd ?? process.cwd());
    return passGate(workingTree(repo, door, options, session), wishes, options, session);
  });
}

function workingTree(repo: Repository, door: Door, options: Options, session: Session): Target {
  return {
    survey: async () => {
      const survey = await surveyWorkingTree(repo, door, options);
      const warning = door !== "ci" && (await hookWarning(survey.project));
      if (warning) session.warn(warning);
      return survey;
    },
    open: (plan) => usersSite(plan, plan.survey.content as Snapshot, "own"),
  };
}

/** The user's working tree as a place to run in, once its dependencies are seen to be there. */
export async function usersSite(plan: Plan, start: Snapshot, kind: Site["kind"]): Promise<Site> {
  const { repo, dir } = plan.survey.project;
  const { installProblem } = await import("../run/install.js");
  const checks = pendingChecks(plan);
  // A `prepare` check may be the very one that installs.
  const firstPrepare = checks.findIndex(
    ({ prepare, command }) => prepare && INSTALLS.test(command),
  );
  const exposed = firstPrepare < 0 ? checks : checks.slice(0, firstPrepare);
  for (const cwd of new Set(exposed.map((check) => check.cwd))) {
    const problem = await installProblem(repo.root, join(dir, cwd));
    if (problem) throw problem;
  }
  const leftover = await (await import("../run/leftovers.js")).leftoverProblem(plan.survey);
  if (leftover && exposed.length > 0) throw leftover;
  return { kind, repo, root: repo.root, dir, inherited: process.env, start };
}

const INSTALLS = /\b(npm|pnpm|yarn|bun) (ci|i|install)\b/;
