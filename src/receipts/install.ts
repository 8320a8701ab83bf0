// Where a fresh clone may get other packages than an observed run had, their files are compared.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Observation } from "../observe/observation.js";
import { Places } from "../observe/places.js";
import { View } from "../observe/view.js";
import { changedAt, namesIn } from "../system/files.js";
import { NODE_MANAGERS } from "../tools/node/managers/index.js";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import type { Fingerprint } from "./fingerprint.js";
import type { Observed } from "./store.js";

/** These hold times and absolute paths. */
const MANAGERS_OWN = [
  ...NODE_MANAGERS.flatMap(({ records, stateFiles = [] }) => [...records, ...stateFiles]),
  ...[".bin", ".tmp", ".DS_Store"].map((it) => `node_modules/${it}`),
];
/** They check an entry against its source before they use it. */
const TOOL_CACHE = /^(jiti|@babel|babel-loader|prettier|eslint|xo-linter|ava|nyc|webpack)$/;

const isManagers = (path: string): boolean => MANAGERS_OWN.some((it) => path.endsWith(it));

function modulesFolders({ listing }: View): string[] {
  const manifests = listing.settings.filter((it) => posix.basename(it) === "package.json");
  return manifests.map((it) => posix.join(it, "../node_modules"));
}

/**
 * Of the names of all installed files, and of the bytes of those that the check may have read.
 * Undefined if any of that has changed since the given time.
 */
export function packagesDigest(
  { inputs }: Observation,
  view: View,
  since?: number,
): string | undefined {
  const places = new Places(view.root, []);
  const statOf = (path: string): Stats | undefined =>
    attempt(() => lstatSync(resolve(view.root, path)));
  const seen = inputs.flatMap(([kind, name]) => (kind === "installed" ? name.split("\n") : []));
  const read = new Set(seen.filter((it) => !isManagers(it)));
  const [names, folders]: [string[], string[]] = [[], []];
  function visit(path: string, entry: Dirent | Stats | undefined): void {
    if (!entry || isManagers(path)) return;
    // Node reads manifests out of sight.
    if (entry.isSymbolicLink() || path.endsWith("/package.json")) read.add(path);
    else if (!entry.isDirectory()) names.push(path);
    else visitFolder(path, join(places.root, path));
  }
  function visitFolder(path: string, full: string): void {
    if (places.ownerOf(full) === "nobody") return;
    // Tools' caches come and go beside the packages.
    if (!path.endsWith("node_modules")) folders.push(path);
    const entries = attempt(() => readdirSync(full, { withFileTypes: true })) ?? [];
    for (const it of entries) visit(`${path}/${it.name}`, it);
  }
  for (const path of modulesFolders(view)) visit(path, statOf(path));
  const isNewer = (path: string): boolean => {
    const stat = since === undefined ? undefined : statOf(path);
    return stat !== undefined && changedAt(stat) >= Number(since);
  };
  if ([...folders, ...read].some(isNewer)) return undefined;
  return digest([names.sort(), [...read].sort().map((it) => [it, view.read(it)])]);
}

/** Reads in a cache are not recorded, and a script may have generated code there. */
function hasUnknownCache(view: View): boolean {
  const caches = modulesFolders(view).flatMap((it) => namesIn(join(view.root, it, ".cache")));
  return caches.some((name) => !TOOL_CACHE.test(name));
}

/** Whether the place in which a push is checked has the packages that the run had. */
export function hasSamePackages(record: Observed, view: View, now: Fingerprint): boolean {
  const { install, observation, workingTree } = record;
  if (!install) return true;
  if (hasUnknownCache(view)) return false;
  if (install.kind === "folder" && workingTree !== now.workingTree) return false;
  const had =
    install.kind === "folder"
      ? packagesDigest(observation, new View(install.root, view.listing), install.since)
      : install.digest;
  return had !== undefined && had === packagesDigest(observation, view);
}
