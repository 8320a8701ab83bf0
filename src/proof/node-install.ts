// Whether a project's Node packages are those that a frozen install in a fresh clone would make.

import { lstatSync, realpathSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Changeset } from "../changes/changeset.js";
import { openFiles } from "../git/files.js";
import { namesIn, textIn } from "../system/files.js";
import { gitPath, pathFrom } from "../system/paths.js";
import { workingScript } from "../tools/node/install-scripts.js";
import { rangesOf } from "../tools/node/managers/lockfile.js";
import { yarn } from "../tools/node/managers/yarn.js";
import { findPackage, type Manifest, type Package, readManifest } from "../tools/node/package.js";
import { attempt } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import type { Doubt } from "./doubt.js";
import { editedFile, packageFolders } from "./install-edits.js";
import { manifestsOf } from "./manifests.js";
import { unlessResolvedAlike } from "./unlocked.js";

/** What steers an install in ways that only the package manager can judge. */
const INSTALL_SETTINGS_KEYS = ["overrides", "resolutions", "pnpm", "workspaces", "packageManager"];

/** `used` are the folders that checks run in, and `installed` those that have an install. */
export async function nodeInstallDoubts(
  changeset: Changeset,
  used: readonly string[],
  installed: ReadonlySet<string>,
): Promise<Doubt[]> {
  const { root } = changeset.project.repo;
  const installs = new Map<string, { project: Package; folders: string[] }>();
  for (const folder of new Set([...used, ...installed])) {
    const project = await findPackage(openFiles(root, undefined, folder));
    if (!project) continue;
    const install = installs.get(project.top) ?? { project, folders: [] };
    if (installed.has(folder)) install.folders.push(join(root, folder, "node_modules"));
    installs.set(project.top, install);
  }
  const doubts = [...installs.values()].map((it) => doubtsAbout(changeset, it.project, it.folders));
  return (await Promise.all(doubts)).flat().map((it) => ({ ...it, isOfInstall: true }));
}

async function doubtsAbout(
  changeset: Changeset,
  project: Package,
  folders: string[],
): Promise<Doubt[]> {
  const { root } = changeset.project.repo;
  const { top, lock, manager } = project;
  const manifests = await manifestsOf(root, project);
  const manifestIn = (folder: string): string => posix.join(top, folder, "package.json");
  const install = `${project.launcher(top)} install`;
  const reinstall = `Run ${install} and the checks again`;
  const declare = `Declare what the code needs in package.json, run ${install}, and commit the lockfile`;
  let unlocked: Doubt[] = [];
  const doubt = (path: string, problem: string, fix = declare): Doubt[] => [
    ...unlocked,
    { path, problem, fix },
  ];

  const scripts = [...manifests].flatMap(([folder, manifest]) => {
    const [script, path] = [workingScript(manifest), manifestIn(folder)];
    const problem = `an install runs the "${script}" script of ${formatList([path])}`;
    return script ? { path, problem, fix: reinstall } : [];
  });
  const declaresAny = manifests.size > 1 || rangesOf(project.manifest).size > 0;
  const hasPackages = folders.some((folder) =>
    namesIn(folder).some((name) => !name.startsWith(".") && name !== "verify-gate"),
  );
  if (!declaresAny && !hasPackages) return scripts;

  const modules = posix.join(top, "node_modules");
  const { proof: reader } = await manager.readLockfile();
  if (!lock) {
    const problem = `no lockfile says what ${modules} should hold`;
    unlocked = await unlessResolvedAlike(root, project, { path: modules, problem, fix: declare });
  }
  if (!reader) return doubt(modules, `${manager.program} keeps no record of what it installed`);
  const lockPath = posix.join(top, lock?.name ?? "package.json");
  const text = lock?.text.replaceAll("\r\n", "\n");
  const stale = text === undefined ? undefined : reader.outOfStep(text, manifests);
  if (stale !== undefined) {
    const problem = `${lockPath} is out of step with ${formatList([manifestIn(stale)])}`;
    return doubt(lockPath, problem, `Run ${install}, and commit ${lockPath}`);
  }
  const records = [...manager.records, ...(manager.stateFiles ?? [])].map((name) =>
    join(root, top, name),
  );
  const record = records.map(textIn).find((it) => it !== undefined);
  if (record === undefined || folders.some((it) => attempt(() => lstatSync(it).isSymbolicLink())))
    return doubt(modules, `${modules} was not installed here from ${lockPath}`);
  const stray = text !== undefined && reader.strayPackage(text, record);
  if (stray) return doubt(stray, `${stray} is not installed as ${lockPath} has it`);
  const home = join(root, top);
  const places = folders.flatMap(packageFolders).map((it) => gitPath(home, it));
  const place = reader.strayPlace?.(places, record, home);
  if (place) {
    const path = posix.join(top, place);
    return doubt(path, `${install} did not put ${formatList([path])} there`);
  }
  const copy = copiedFolder(home, manifests);
  if (copy) return doubt(copy, `${copy} is installed as a copy of its folder`, reinstall);

  const edited = editedFile(folders, records, join(home, ".yarn", "unplugged"));
  if (edited) {
    const path = gitPath(root, edited);
    const fix = `Undo that with a clean install, or commit the change as a patch of the package`;
    return doubt(path, `${formatList([path])} changed after the install`, fix);
  }
  const settings = await changedSettings(changeset, project, manifests);
  const problem = `only an install can tell what the change of ${settings} does`;
  if (settings) return doubt(settings, problem, `Run ${install}, and commit ${lockPath}`);
  return [...unlocked, ...scripts];
}

/** A `file:` dependency on a folder that was not linked, and so does not follow that folder's edits. */
function copiedFolder(home: string, manifests: ReadonlyMap<string, Manifest>): string | undefined {
  for (const [folder, manifest] of manifests) {
    for (const [name, range] of rangesOf(manifest)) {
      const path = /^(?:file:|(?=\.\.?\/))(.*)/.exec(range)?.[1];
      const source = path && attempt(() => realpathSync(resolve(home, folder, path)));
      if (!source || !lstatSync(source).isDirectory()) continue;
      const links = [folder, ""].map((it) => join(home, it, "node_modules", name));
      if (!links.some((it) => attempt(() => realpathSync(it)) === source)) return name;
    }
  }
  return undefined;
}

async function changedSettings(
  { project, base, differences }: Changeset,
  { top, manager }: Package,
  manifests: ReadonlyMap<string, Manifest>,
): Promise<string | undefined> {
  const { root } = project.repo;
  const changed = base.commit ? differences.map(({ path }) => path) : await project.files.list();
  const isSettings = (path: string): boolean =>
    manager.settings.includes(posix.basename(path)) || /\.(patch|tgz)$/.test(path);
  const file = changed.find((path) => isSettings(path) && !pathFrom(top, path).startsWith("../"));
  if (file) return file;
  const own = new Set([...manifests.values()].map(({ name }) => name));
  const settingsIn = (folder: string, manifest: Manifest = {}): unknown[] => [
    folder ? [] : INSTALL_SETTINGS_KEYS.map((key) => manifest[key]),
    // Yarn 1 links a workspace's package only while its version fits, and locks nothing about that.
    manager === yarn && own.size > 1
      ? [manifest.version, [...rangesOf(manifest)].filter(([name]) => own.has(name))]
      : [],
  ];
  const files = base.commit ? openFiles(root, base.commit) : undefined;
  for (const [folder, manifest] of manifests) {
    const path = posix.join(top, folder, "package.json");
    if (!changed.includes(path)) continue;
    const before = files && (await readManifest(files, pathFrom("", posix.dirname(path))));
    if (!isDeepStrictEqual(settingsIn(folder, before), settingsIn(folder, manifest))) return path;
  }
  return undefined;
}
