// What an observed run leaves on record, and whether it shows that the working tree made no difference.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { carriedMatcher } from "../changes/carried.js";
import type { Content } from "../git/content.js";
import { blindness, type Observation, unitsOf } from "../observe/observation.js";
import { lackingInClone, nameOriginals, outsideInputs } from "../observe/outside.js";
import { ignoredInSearch, installedFiles } from "../observe/setup.js";
import { Staleness } from "../observe/stale.js";
import { forgetUnsettled } from "../observe/unsettled.js";
import { split } from "../observe/view.js";
import { type Check, prepares } from "../project/checks.js";
import type { Doubt } from "../proof/doubt.js";
import { passOf } from "../receipts/receipts.js";
import { type RunFacts, scopeOfPass } from "../receipts/scope.js";
import type { Pass } from "../receipts/store.js";
import { namesIn } from "../system/files.js";
import { attempt } from "../util/errors.js";
import type { Execution, Reach } from "./execution.js";
import type { ObservedRun } from "./observer.js";

/** Whether the file, or one in the folder, was written since then. */
function isNewer(path: string, time: number): boolean {
  const stat = attempt(() => lstatSync(path));
  if (!stat?.isDirectory()) return stat !== undefined && stat.ctimeMs >= time;
  return namesIn(path).some((name) => isNewer(join(path, name), time));
}

/** Whether an ignored path was there at that time, though the check may have made it anew. */
function wasThere({ worktree }: Execution, path: string, time: number): boolean {
  const stat = attempt(() => lstatSync(join(worktree.root, path)));
  if (stat && (stat.birthtimeMs || stat.ctimeMs) < time) return true;
  return (worktree.doubts ?? []).some((it) => `${it.path}/`.startsWith(`${path}/`));
}

/** Whether a build's output owes nothing to a file that a fresh clone lacks. */
function isCleanBuild(run: Execution, build: Check): boolean {
  const { root, doubts = [] } = run.worktree;
  if (!run.startedAt.has(build) || run.proven.has(build)) return true;
  // It may not be observable. Then each such file must be its own work.
  const isRemade = ({ path }: Doubt): boolean =>
    !existsSync(join(root, path)) || isNewer(join(root, path), Math.min(...run.startedAt.values()));
  return doubts.every(isRemade);
}

/** Whether a fresh clone, with what this run's builds have made, has all that the check looked at. */
async function sawOnlyContent(
  run: Execution,
  check: Check,
  { observation, made }: Pick<ObservedRun, "made"> & { observation: Observation },
  content: Content,
): Promise<boolean> {
  const { project } = run.plan.changeset;
  const { root, doubts = [] } = run.worktree;
  const isCarried = carriedMatcher(project);
  const builds = project.checks.filter((it) => prepares(it, check));
  if (!builds.every((it) => isCleanBuild(run, it))) return false;
  const built = Math.min(...builds.map((it) => run.startedAt.get(it) ?? Number.POSITIVE_INFINITY));
  const read = new Set(observation.inputs.flatMap(([kind, name]) => (kind === "read" ? name : [])));
  // A build may look for its old output, to replace it unread.
  const isReplaced = (path: string): boolean =>
    !!check.prepare &&
    !read.has(path) &&
    isNewer(join(root, path), run.startedAt.get(check) ?? built);
  const observations = await run.plan.receipts.observations();
  const { listing } = (await observations.world(check, content, root)).view;
  // Such as a coverage report's folder, which a listing of the top folder shows.
  const isByproduct = (path: string): boolean =>
    !read.has(path) &&
    listing.namesIn(split(path)[0]) !== undefined &&
    !doubts.some((it) => `${it.path}/`.startsWith(`${path}/`));
  const isBuilt = (path: string): boolean => builds.length > 0 && isNewer(join(root, path), built);
  const isThere = (path: string): boolean =>
    made?.has(path) || [isCarried, isByproduct, isReplaced, isBuilt].some((holds) => holds(path));
  const staleness = new Staleness(
    observation,
    await observations.world(check, content, root, isThere),
  );
  return !unitsOf(observation).some((unit) => staleness.of(unit));
}

async function reachOf(
  run: Execution,
  check: Check,
  observation: Observation,
  content: Content,
): Promise<Reach> {
  const { repo, files } = run.plan.changeset.project;
  const { root, top } = run.worktree;
  const observations = await run.plan.receipts.observations();
  const world = await observations.world(check, content, repo.root);
  if (top) {
    const { view } = await observations.world(check, content, root);
    nameOriginals(observation, view, top, repo.root);
  }
  const inputs = outsideInputs(observation, world.view);
  if (inputs.length === 0) return { inputs, lacking: [] };
  const declared = await (await import("../checkout/outside.js")).outwardPaths(files);
  const paths = inputs.map(([, name]) => name);
  return { inputs, lacking: lackingInClone(paths, observation, world, check.command, declared) };
}

/** Keeps the observation. Returns what a pass is to hold of it, and the place that it counts for. */
export async function recordObservation(
  run: Execution,
  check: Check,
  { observation, made, reusedFrom, confirmed = [] }: ObservedRun & { observation: Observation },
  content: Content,
  facts: RunFacts & { isInstallProven: boolean },
): Promise<Pick<RunFacts, "place"> & { more: Pick<Pass, "observed" | "variables"> }> {
  const inCheckout = facts.place === "checkout";
  const observations = await run.plan.receipts.observations();
  const { root, doubts = [], hasScriptedSetup } = run.worktree;
  const { view } = await observations.world(check, content, root);
  const since = run.startedAt.get(check) ?? Date.now();
  // Nobody else writes to a private checkout.
  if (!inCheckout) {
    const moved = await run.plan.changeset.compare(content, run.drift.latest);
    forgetUnsettled(observation, view, since, moved);
  }
  const reach = await reachOf(run, check, observation, content);
  run.reaches.set(check, reach);
  // Files that did not run speak for no more than they did before.
  const isSound =
    facts.isInstallProven && (inCheckout || !reusedFrom || reusedFrom.clone !== undefined);
  const isProven =
    facts.place !== "unproven" && isSound && !run.lacking(check) && (reusedFrom?.isProven ?? true);
  const before = !inCheckout && reusedFrom?.installed;
  const inDoubt =
    typeof before === "object"
      ? before
      : doubts.some((it) => it.isOfInstall)
        ? { root, since }
        : undefined;
  const isShown =
    isProven ||
    (isSound &&
      !inDoubt &&
      !blindness(observation) &&
      (await sawOnlyContent(run, check, { observation, made }, content)));
  const placeIf = (holds: boolean): RunFacts["place"] =>
    inCheckout ? "checkout" : holds ? "proven" : "unproven";
  // Each file is held against the place that it would run in, so only the install has to be proven.
  const scope = scopeOfPass({ ...facts, passed: true, place: placeIf(isSound) });
  const variables = observation.inputs.flatMap(([kind, name, value]) =>
    kind === "variable" ? [[name, value] as [string, string]] : [],
  );
  if (!scope || !facts.after) return { place: placeIf(isShown), more: { variables } };
  const seenBefore = reusedFrom && new Set(reusedFrom.ignored);
  // A tool has not seen what its command made later, or what came since it last ran.
  const wasSeen = (path: string): boolean =>
    (seenBefore?.has(path) ?? true) && wasThere(run, path, since);
  const observed = observations.add(check, {
    ...passOf(content, facts.after, scope, inCheckout),
    kind: "observed",
    isProven,
    confirmed,
    lacking: reach.lacking,
    ignored: ignoredInSearch(observation, view).filter(wasSeen),
    installed: hasScriptedSetup ? installedFiles(observation, view) : inDoubt,
    observation,
  });
  return { place: placeIf(isShown), more: { observed, variables } };
}
