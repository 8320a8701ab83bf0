// Whether an observed run shows that the files which git lacks made no difference.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { carriedMatcher } from "../changes/carried.js";
import type { Content } from "../git/content.js";
import { type Observation, unitsOf } from "../observe/observation.js";
import { Staleness } from "../observe/stale.js";
import { split } from "../observe/view.js";
import { type Check, prepares } from "../project/checks.js";
import type { Doubt } from "../proof/doubt.js";
import { namesIn } from "../system/files.js";
import { attempt } from "../util/errors.js";
import type { Execution } from "./execution.js";
import type { ObservedRun } from "./observer.js";

/** Whether the file, or one in the folder, was written since then. */
function isNewer(path: string, time: number): boolean {
  const stat = attempt(() => lstatSync(path));
  if (!stat?.isDirectory()) return stat !== undefined && stat.ctimeMs >= time;
  return namesIn(path).some((name) => isNewer(join(path, name), time));
}

/** Whether an ignored path was there at that time, though the check may have made it anew. */
export function wasThere({ worktree }: Execution, path: string, time: number): boolean {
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
export async function sawOnlyContent(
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
