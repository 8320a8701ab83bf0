import { existsSync } from "node:fs";
import { join } from "node:path";

/**
 * Tells the untracked files that Python and Cargo write by themselves. Where no .gitignore names
 * them they would pass for content, and every run would change it.
 */
export function artefactMatcher(root: string): (path: string) => boolean {
  const crates = new Map<string, boolean>();
  return (path) => {
    if (/(^|\/)(__pycache__\/[^/]+\.pyc|[^/]+\.egg-info\/[^/]+)$/.test(path)) return true;
    const crate = /^(.*?\/)??target\//.exec(path);
    if (!crate) return false;
    const folder = crate[1] ?? "";
    const has = (name: string): boolean => existsSync(join(root, folder, name));
    if (!crates.has(folder)) {
      crates.set(
        folder,
        has("Cargo.toml") && ["CACHEDIR.TAG", ".rustc_info.json"].some((it) => has(`target/${it}`)),
      );
    }
    return crates.get(folder) === true;
  };
}
