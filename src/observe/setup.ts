// What a set-up leaves where a trace does not tell: among the packages, and where tools search.
// A private checkout is held against the folder in which a check was observed.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import type { Observation } from "./observation.js";
import { Places } from "./places.js";
import { INERT } from "./stale.js";
import { below, type View } from "./view.js";

/** A package manager's records, launchers and temporary files differ from one install to the next. */
const MANAGERS_OWN =
  /(^|\/)node_modules\/\.(bin|tmp|DS_Store|[^/]+\.(json|ya?ml)|yarn-integrity|pnpm\/lock\.yaml)$/;

/** A digest of the names of all installed files, and of the bytes of those that the check may have read. */
export function installedFiles({ inputs }: Observation, view: View): string {
  const places = new Places(view.root, []);
  const read = inputs.flatMap(([kind, name]) => (kind === "installed" ? name.split("\n") : []));
  const found: string[] = [];
  function visit(path: string, entry: Dirent | Stats | undefined): void {
    const full = join(places.root, path);
    if (!entry || MANAGERS_OWN.test(path)) return;
    if (!entry.isDirectory()) {
      // Node reads manifests out of sight.
      const isRead = entry.isSymbolicLink() || path.endsWith("/package.json");
      found.push(isRead ? `${path} ${view.read(path)}` : path);
    } else if (places.ownerOf(full) !== "nobody")
      for (const it of attempt(() => readdirSync(full, { withFileTypes: true })) ?? [])
        visit(below(path, it.name), it);
  }
  for (const manifest of view.listing.settings.filter(
    (it) => posix.basename(it) === "package.json",
  )) {
    const path = posix.join(manifest, "../node_modules");
    visit(
      path,
      attempt(() => lstatSync(join(places.root, path))),
    );
  }
  const bytes = read.filter((it) => !MANAGERS_OWN.test(it)).map((it) => view.read(it));
  return digest([found.sort(), bytes]);
}

/** What git lacks in the folders that the check's tools searched, and was there before that time. */
export function ignoredInSearch({ inputs }: Observation, view: View, before = Infinity): string[] {
  const isOlder = (path: string): boolean => {
    const stat = attempt(() => lstatSync(join(view.root, path)));
    return stat !== undefined && (stat.birthtimeMs || stat.ctimeMs) < before;
  };
  return inputs
    .flatMap(([kind, folder]) =>
      kind === "search" && !isAbsolute(folder) ? view.ignoredIn(folder) : [],
    )
    .filter((path) => !INERT.test(path) && isOlder(path));
}
