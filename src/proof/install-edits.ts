// Finds what was changed in a `node_modules` by anything but its package manager, by file times.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { changedAt, namesIn, textIn } from "../system/files.js";
import { attempt } from "../util/errors.js";
import { recordOf } from "../util/json.js";
import { isDebris } from "./kinds.js";

/** The names with a dot that package managers themselves put in a `node_modules`. */
const MANAGERS_OWN =
  /^\.(bin|pnpm|store|bun|package-lock\.json|modules\.yaml|pnpm-workspace-state.*|package-map\.json|yarn-(integrity|state\.yml)|ignored.*)$/;
const TOOL_CACHES = /^\.(cache|vite.*|tmp|DS_Store)$/;

/** A pause this long between two files of a package is no part of one install. */
const PAUSE_MS = 1000;

/** What tools other than the package manager have put at the top of a `node_modules`. */
export function toolEntries(modules: string): { path: string; isCache: boolean }[] {
  return namesIn(modules)
    .filter((name) => name.startsWith(".") && !MANAGERS_OWN.test(name))
    .map((name) => ({ path: join(modules, name), isCache: TOOL_CACHES.test(name) }));
}

/** The folder of each package at the top of a `node_modules`. */
export function packageFolders(modules: string): string[] {
  const visible = (folder: string): string[] => namesIn(folder).filter((it) => !it.startsWith("."));
  return visible(modules).flatMap((name) => {
    const path = join(modules, name);
    return name.startsWith("@") ? visible(path).map((it) => join(path, it)) : path;
  });
}

interface InstalledPackage {
  folder: string;
  bornAt: number;
  files: [path: string, modifiedAt: number][];
}

export interface InstallScan {
  /** The first entry found that changed after the given time. */
  later: string | undefined;
  packages: InstalledPackage[];
}

/** A loader makes one in each package that it compiles. */
function holdsOnlyCaches(folder: string, name: string): boolean {
  const inner = name === "node_modules" ? namesIn(join(folder, name)) : [];
  return inner.length > 0 && inner.every((it) => TOOL_CACHES.test(it));
}

/** Looks at everything below the folders, but for tools' own entries, and follows no link. */
export function scanInstall(
  folders: readonly string[],
  finishedAt: number,
  isSettled: (path: string) => boolean = () => false,
): InstallScan {
  const scan: InstallScan = { later: undefined, packages: [] };
  /** Returns whether an entry explains a change of the folder, as debris does where Vitest checks types. */
  function visit(folder: string, owner: InstalledPackage | undefined): boolean {
    const isModules = folder.endsWith(`${sep}node_modules`);
    const holdsPackages = isModules || /node_modules[\\/]@[^\\/]+$/.test(folder);
    const names = attempt(() => readdirSync(folder)) ?? [];
    const content = names.filter((name) => !isDebris(name) && !holdsOnlyCaches(folder, name));
    let hasSettled = false;
    for (const name of content) {
      const isHidden = isModules && name.startsWith(".");
      // Links to programs are made again whenever a script asks for one.
      if (isHidden && !/^\.(pnpm|store|bun)$/.test(name)) continue;
      const path = `${folder}${sep}${name}`;
      const stat = lstatSync(path, { throwIfNoEntry: false });
      if (!stat) continue;
      let isExplained = name === "node_modules";
      if (stat.isDirectory()) {
        const isPackage = holdsPackages && !isHidden && !name.startsWith("@");
        const own = isPackage ? { folder: path, bornAt: stat.birthtimeMs, files: [] } : undefined;
        if (own) scan.packages.push(own);
        if (visit(path, own ?? (holdsPackages ? undefined : owner))) isExplained = true;
      } else owner?.files.push([path, stat.mtimeMs]);
      if (!isExplained && changedAt(stat) > finishedAt) {
        if (isSettled(path)) hasSettled = true;
        else scan.later ??= path;
      }
      if (scan.later) break;
    }
    return hasSettled || content.length < names.length;
  }
  for (const folder of folders) visit(folder, undefined);
  return scan;
}

function buildsOnInstall(folder: string): boolean {
  const manifest = attempt(() => JSON.parse(`${textIn(join(folder, "package.json"))}`));
  const scripts = Object.keys(recordOf(recordOf(manifest).scripts));
  return (
    scripts.some((name) => /^(pre|post)?install$/.test(name)) ||
    existsSync(join(folder, "binding.gyp"))
  );
}

/**
 * A file that was edited before the last install, which left its package alone: it was written
 * after the rest of the package, and after a pause in which nothing else was installed.
 */
export function earlierEdit({ packages }: InstallScan): string | undefined {
  const times = packages
    .flatMap(({ bornAt, files }) => [bornAt, ...files.map(([, modifiedAt]) => modifiedAt)])
    .sort((a, b) => a - b);
  const resumptions = times.filter((time, at) => time - (times[at - 1] ?? time) > PAUSE_MS);
  for (const { folder, bornAt, files } of packages) {
    // A file that was linked or copied from a cache keeps its older time.
    const oldest = files.reduce((time, [, modifiedAt]) => Math.min(time, modifiedAt), Infinity);
    const installedAt = Math.max(bornAt, oldest);
    const next = resumptions.find((time) => time > installedAt) ?? Number.POSITIVE_INFINITY;
    const late = files.find(([, modifiedAt]) => modifiedAt >= next);
    if (late && !buildsOnInstall(folder)) return late[0];
  }
  return undefined;
}

/** A file below the folders that is not as the install, which wrote `records`, left it. */
export function editedFile(
  folders: string[],
  records: string[],
  unplugged: string,
): string | undefined {
  const generated = folders.flatMap(toolEntries).find(({ isCache }) => !isCache);
  if (generated) return generated.path;
  const times = records.map((path) => attempt(() => changedAt(lstatSync(path))) ?? 0);
  const scan = scanInstall([...folders, unplugged], Math.max(...times));
  return scan.later ?? earlierEdit(scan);
}
