// Builds that no script or CI file puts before a check, and that a run was seen to depend on.
import { posix } from "node:path";
import { openFiles } from "../git/files.js";
import { Store } from "../store/store.js";
import { pathFrom, upwards } from "../system/paths.js";
import { type Check, prepares } from "./checks.js";
import type { Project } from "./load.js";

const FILE = "builds";

/** The check that needs a build, the folder whose `build` script that is, and the ignored file that showed it. */
type Need = [command: string, cwd: string, home: string, path: string];

async function needsOf({ dir, files }: Project): Promise<Need[]> {
  const needs = new Store(dir).readSealed<Need[]>(FILE) ?? [];
  const sources = needs.length > 0 ? await files.list() : [];
  // What git has taken in since was a source that it ignored by mistake.
  return needs.filter(([, , , path]) => !sources.includes(path));
}

/** The folder's `build` script or target as a check, if it has one that only builds. */
async function buildIn(project: Project, cwd: string): Promise<Check | undefined> {
  const [{ readerIn }, { withCalls }, { effectOf }] = await Promise.all([
    import("./detect/sources.js"),
    import("./calls.js"),
    import("../tools/effects.js"),
  ]);
  const { files, folder, checks } = project;
  const reader = await readerIn(
    openFiles(files.root, files.commit, pathFrom("", posix.join(folder, cwd))),
  );
  const source = reader.sources.find(({ names }) => names.includes("build"));
  const task = source && (await reader.script(source, "build"));
  if (!task || task.unfit || task.writes || task.calls.some(({ command }) => effectOf(command)))
    return undefined;
  const { command } = task;
  const name = cwd === "." && !checks.some((it) => it.name === "build") ? "build" : `build:${cwd}`;
  const check = {
    name,
    step: "build",
    stage: 0,
    run: command,
    command,
    cwd,
    prepare: true,
    calls: [],
  };
  return (await withCalls([check], files, folder))[0];
}

/** The project, with each build that it was found to need just before the first check that needs it. */
export async function withLearnedBuilds(project: Project): Promise<Project> {
  const needs = await needsOf(project);
  if (needs.length === 0 || project.config.checks?.build === false) return project;
  const checks = [...project.checks];
  for (const user of project.checks) {
    const [, , home] =
      needs.find(([command, cwd]) => user.command === command && user.cwd === cwd) ?? [];
    // A push is judged as CI would judge it, and CI has no such build.
    if (home === undefined || (user.source && project.files.commit)) continue;
    const build = await buildIn({ ...project, checks }, home);
    if (!build || checks.some((it) => isSameWork(it, build) && prepares(it, user))) continue;
    const at = checks.findIndex(({ stage }) => stage === user.stage);
    checks.splice(at, 0, { ...build, stage: user.stage - 0.5 });
  }
  // The cache knows a project by its identity.
  return Object.assign(project, { checks });
}

function isSameWork(one: Check, other: Check): boolean {
  return one.command === other.command && one.cwd === other.cwd;
}

/** Notes that the check needs the build nearest to `path`. Returns that build's command, if this is news. */
export async function learnBuild(
  project: Project,
  user: Check,
  path: string,
): Promise<string | undefined> {
  const needs = await needsOf(project);
  const isKnown = needs.some(([command, cwd]) => user.command === command && user.cwd === cwd);
  if (isKnown || project.config.checks?.build === false) return undefined;
  for (const folder of upwards(posix.dirname(path))) {
    const home = pathFrom(project.folder, folder) || ".";
    const build = home.startsWith("..") ? undefined : await buildIn(project, home);
    if (!build) continue;
    const isDone = project.checks.some(
      (it) => isSameWork(it, build) && (it === user || prepares(it, user)),
    );
    const need: Need = [user.command, user.cwd, home, path];
    return !isDone && new Store(project.dir).writeSealed(FILE, [...needs, need])
      ? build.command
      : undefined;
  }
  return undefined;
}
