// What a file or folder that git does not carry is, by what it holds and where it lies.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { clientPaths } from "../clients/index.js";
import { COVERAGE, LOOSE_REPORT } from "../git/artefacts.js";
import { textIn } from "../system/files.js";
import { TOOLS } from "../tools/catalog.js";
import { RUNNERS } from "../tools/runners.js";
import { attempt } from "../util/errors.js";

const PLUG_AND_PLAY = /^\.pnp\.(c?js|loader\.mjs|data\.json)$/;
const YARNS_OWN = /^(cache|unplugged|install-state\.gz|build-state\.yml)$/;

const hasBeside = (path: string, name: string): boolean => existsSync(join(dirname(path), name));

export function isNodeModules(path: string): boolean {
  return basename(path) === "node_modules" && hasBeside(path, "package.json");
}

export function isVenv(path: string): boolean {
  return existsSync(join(path, "pyvenv.cfg"));
}

/** What Yarn installs outside `node_modules`. */
export function isYarnInstall(path: string): boolean {
  if (PLUG_AND_PLAY.test(basename(path))) return hasBeside(path, "yarn.lock");
  const folder = dirname(path);
  const isOwn = basename(folder) === ".yarn" && YARNS_OWN.test(basename(path));
  return isOwn && hasBeside(folder, "yarn.lock");
}

/** By the tag that Cargo, pytest, mypy and ruff put in theirs. */
export function isTaggedCache(path: string): boolean {
  const tag = attempt(() => textIn(join(path, "CACHEDIR.TAG")));
  return tag?.startsWith("Signature: 8a477f597d28d172789f06886806bc55") === true;
}

/** Cargo compares each build with its sources before it uses it. */
export function isCargoTarget(path: string): boolean {
  const isMarked = isTaggedCache(path) || existsSync(join(path, ".rustc_info.json"));
  return basename(path) === "target" && hasBeside(path, "Cargo.toml") && isMarked;
}

/** What systems, editors and interpreters leave in any folder. */
const ANYWHERE =
  /(^|\/)(\.DS_Store|\._[^/]+|Thumbs\.db|[Dd]esktop\.ini|\.[^/]+\.sw[a-p]|[^/]+~|#[^/]+#|\.#[^/]+|[^/]+\.tsbuildinfo)$/;
const PYTHONS_OWN = /(^|\/)(__pycache__\/[^/]+\.pyc|[^/]+\.egg-info\/[^/]+)$/;

export function isDebris(path: string): boolean {
  return ANYWHERE.test(path) || PYTHONS_OWN.test(path);
}

/** By their paths from a project's folder, as for `isByproduct`. */
export const TOOL_CACHES: ReadonlySet<string> = new Set([
  ...[".verify", ".jj", ".direnv", ".husky/_"],
  ...[...TOOLS, ...RUNNERS].flatMap(({ caches = [] }) => caches),
]);

const EDITOR = new RegExp(
  `^(\\.(idea|vscode|vs|zed|fleet|windsurf)|${clientPaths("folder")})/|^\\.aider`,
);
const PERSONAL = new RegExp(`^${clientPaths("personal")}$`);
const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|rs|go|rb|sh|node|wasm)$/;
const LOOSE = /^([^/]+\.(log|iml|code-workspace|sublime-\w+)|\.coverage(\.[^/]+)?)$/;

/** Whether a file, by its path from a project's folder, is an editor's, a log or a coverage report. */
export function isByproduct(path: string): boolean {
  return (
    (EDITOR.test(path) && !CODE.test(path)) ||
    [PERSONAL, LOOSE, LOOSE_REPORT, COVERAGE].some((it) => it.test(path))
  );
}

export function isByproductFolder(path: string): boolean {
  return EDITOR.test(`${path}/`) || /^(coverage|htmlcov|\.nyc_output)(\/|$)/.test(path);
}
