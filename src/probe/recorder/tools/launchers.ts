// Programs that only start others.
import { sep } from "node:path";
import { onChild } from "../children.js";
import { ignore, projectRoot, searchMode } from "../log.js";
import { copiesForChildren } from "../variables.js";

const SETTINGS = /[\\/]\.?(npmrc|yarnrc(\.yml)?|package\.json)$/;

/**
 * It lists folders to find manifests. Outside the project it looks along the PATH, and keeps logs,
 * caches and shims.
 */
export function adaptLauncher(): void {
  copiesForChildren();
  onChild((child) => (child.isLaunched = true));
  searchMode("folders");
  const root = projectRoot() + sep;
  ignore((path) => !(path + sep).startsWith(root) && !SETTINGS.test(path));
}
