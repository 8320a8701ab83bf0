// What a set-up leaves where a trace does not tell: among the packages, and where tools search.
// A private checkout is held against the folder in which a check was observed.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { isAbsolute, join, posix, resolve } from "node:path";
import { changedAt } from "../system/files.js";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import type { Observation } from "./observation.js";
import { Places } from "./places.js";
import { INERT } from "./stale.js";
import type { View } from "./view.js";

/** A package manager's records, launchers and temporary files differ from one install to the next. */
const MANAGERS_OWN =
  /(^|\/)node_modules\/\.(bin|tmp|DS_Store|[^/]+\.(json|ya?ml)|yarn-integrity|pnpm\/lock\.yaml)$/;

/**
 * A digest of the names of all installed files, and of the bytes of those that the check may have read.
 * Undefined if any of that has changed since the given time.
 */
export function installedFiles(
  { inputs }: Observation,
  view: View,
  since = Infinity,
): string | undefined {
  const places = new Places(view.root, []);
  const statOf = (path: string): Stats | undefined =>
    attempt(() => lstatSync(resolve(view.root, path)));
  const [names, read, folders]: [string[], string[], string[]] = [[], [], []];
  function visit(path: string, entry: Dirent | Stats | undefined): void {
    if (!entry || MANAGERS_OWN.test(path)) return;
    // Node reads manifests out of sight.
    if (entry.isSymbolicLink() || path.endsWith("/package.json")) read.push(path);
    else if (!entry.isDirectory()) names.push(path);
    else if (places.ownerOf(join(places.root, path)) !== "nobody") {
      // Tools' caches come and go beside the packages.
      if (!path.endsWith("node_modules")) folders.push(path);
      for (const it of attempt(() => readdirSync(join(view.root, path), { withFileTypes: true })) ??
        [])
        visit(`${path}/${it.name}`, it);
    }
  }
  for (const manifest of view.listing.settings.filter(
    (it) => posix.basename(it) === "package.json",
  )) {
    const path = posix.join(manifest, "../node_modules");
    visit(path, statOf(path));
  }
  const seen = inputs.flatMap(([kind, name]) => (kind === "installed" ? name.split("\n") : []));
  const all = [...new Set([...read, ...seen.filter((it) => !MANAGERS_OWN.test(it))])].sort();
  const isNewer = (path: string): boolean => {
    const stat = statOf(path);
    return stat !== undefined && changedAt(stat) >= since;
  };
  if (since < Infinity && [...folders, ...all].some(isNewer)) return undefined;
  return digest([names.sort(), all.map((it) => [it, view.read(it)])]);
}

/** What git lacks in the folders that the check's tools searched. */
export function ignoredInSearch({ inputs }: Observation, view: View): string[] {
  return inputs
    .flatMap(([kind, folder]) =>
      kind === "search" && !isAbsolute(folder) ? view.ignoredIn(folder) : [],
    )
    .filter((path) => !INERT.test(path));
}
