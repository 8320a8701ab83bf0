// With no lockfile in git, only a private checkout's install shows what a fresh clone would get.
import { join, posix } from "node:path";
import { openFiles } from "../git/files.js";
import type { Project } from "../project/load.js";
import { keepResolution, keptResolutions } from "../receipts/resolutions.js";
import { textIn } from "../system/files.js";
import { findPackage, type Package } from "../tools/node/package.js";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import type { Doubt } from "./doubt.js";
import { manifestsOf } from "./manifests.js";

/** A digest of the installed packages, and of all that asked for them. */
async function resolutionOf(root: string, project: Package): Promise<string | undefined> {
  const { manager, top } = project;
  const textOf = (name = ""): string | undefined => textIn(join(root, top, name));
  const { proof } = await manager.readLockfile();
  const packages = attempt(() => proof?.installed?.(`${textOf(manager.records[0])}`));
  const manifests = [...(await manifestsOf(root, project))];
  return packages && digest([top, packages, manifests, manager.settings.map(textOf)]);
}

export async function unlockedPackage(
  { folder }: Project,
  checkout: string,
): Promise<Package | undefined> {
  const project = await findPackage(openFiles(checkout, undefined, folder));
  return project?.lock ? undefined : project;
}

export async function noteResolution(
  root: string,
  checkout: string,
  project: Package,
): Promise<void> {
  const resolution = await resolutionOf(checkout, project);
  if (resolution) keepResolution(root, project.top, resolution);
}

/** The doubt, unless the working tree has the very packages that a private checkout got last. */
export async function unlessResolvedAlike(
  root: string,
  project: Package,
  doubt: Doubt,
): Promise<Doubt[]> {
  const resolution = await resolutionOf(root, project);
  if (!resolution) return [doubt];
  return keptResolutions(root).includes(resolution) ? [] : [{ ...doubt, resolution }];
}

/** A lockfile that git ignores makes no difference but by what it has installed. */
export async function weighIgnoredLockfile(
  { repo, folder }: Project,
  doubts: readonly Doubt[],
): Promise<Doubt[]> {
  const project = await findPackage(openFiles(repo.root, undefined, folder));
  const path = project?.lock && posix.join(project.top, project.lock.name);
  const doubt = doubts.find((it) => it.path === path);
  const weighed = project && doubt ? await unlessResolvedAlike(repo.root, project, doubt) : [];
  return doubts.flatMap((it) => (it === doubt ? weighed : it));
}
