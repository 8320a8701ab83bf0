// A set-up that runs the project's own scripts may leave anything, also where no read is recorded.
// These tell whether another folder has more of that than the one in which a check was observed.
import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";
import type { Observation } from "./observation.js";
import { Places } from "./places.js";
import { INERT } from "./stale.js";
import { below, type View } from "./view.js";

/** A package manager's records and launchers hold times and absolute paths. */
const MANAGERS_OWN = /(^|\/)node_modules\/(\.bin\/.*|\.[^/]+|\.pnpm\/lock\.yaml)$/;

function filesIn(places: Places, folder: string): string[] {
  const full = join(places.root, folder);
  if (places.ownerOf(full) === "nobody") return [];
  const entries = attempt(() => readdirSync(full, { withFileTypes: true })) ?? [];
  const pathOf = ({ name }: Dirent): string => below(folder, name);
  return entries.flatMap((it) => (it.isDirectory() ? filesIn(places, pathOf(it)) : pathOf(it)));
}

/** A digest of the names of all installed files, and of the bytes of those that the check read. */
export function installedFiles({ inputs }: Observation, view: View): string {
  const places = new Places(view.root, []);
  const isPackages = (path: string): boolean => !isAbsolute(path) && !MANAGERS_OWN.test(path);
  const names = view.listing.settings
    .filter((path) => posix.basename(path) === "package.json")
    .flatMap((path) => filesIn(places, posix.join(path, "../node_modules")));
  const read = inputs.flatMap(([kind, name]) => (kind === "installed" ? name.split("\n") : []));
  const bytes = read.filter(isPackages).map((path) => view.read(path));
  return digest([names.filter(isPackages).sort(), bytes]);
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
