import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { digest } from "../digest.js";
import { foldersUpTo } from "../folders.js";
import { attempt } from "../store/store.js";

/** What package managers write to say what they installed. None holds a time or an absolute path. */
const INSTALL_RECORDS = [
  "node_modules/.package-lock.json",
  "node_modules/.pnpm/lock.yaml",
  "node_modules/.yarn-state.yml",
  "node_modules/.yarn-integrity",
  ".pnp.cjs",
];

function fileDigest(path: string): string | undefined {
  return attempt(() => digest(readFileSync(path)));
}

function names(dir: string): string[] {
  return attempt(() => readdirSync(dir).sort()) ?? [];
}

/** The direct dependencies as they are on disk, for installs that keep no record or were edited. */
function directDependencies(dir: string, folders: readonly string[]): unknown[] {
  const manifest = attempt(() =>
    JSON.parse(new TextDecoder().decode(readFileSync(join(dir, "package.json")))),
  );
  const declared = Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies });
  return declared.map((name) =>
    folders.map((folder) => fileDigest(join(folder, "node_modules", name, "package.json"))),
  );
}

/** The folder names in site-packages carry each package's version. */
function pythonPackages(venv: string): string[] {
  if (!existsSync(venv)) return [];
  const libraries = [...names(join(venv, "lib")).map((python) => join("lib", python)), "Lib"];
  return libraries.flatMap((library) =>
    names(join(venv, library, "site-packages"))
      .filter((name) => name.endsWith("-info"))
      .map((name) => join(library, name)),
  );
}

/** Folders with an install of their own that the command may enter: those it names, or just below. */
function installsBelow(dir: string, command: string): string[] {
  const named = command.split(/[\s;&|()="']+/).filter((word) => /^[\w.][^*]*\//.test(word));
  const hasInstall = (name: string): boolean =>
    ["node_modules", ".venv"].some((install) => existsSync(join(dir, name, install)));
  const below = [...new Set([...names(dir), ...named])].filter((name) => name !== "node_modules");
  return below.filter(hasInstall).map((name) => join(dir, name));
}

function installIn(folder: string, root: string): unknown[] {
  // Tools keep their caches in dot folders, which come and go.
  const packages = names(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
  return [
    ...INSTALL_RECORDS.map((record) => fileDigest(join(folder, record))),
    ...packages,
    ...(packages.length > 0 ? directDependencies(folder, foldersUpTo(root, folder)) : []),
    ...[".venv", "venv"].flatMap((venv) => pythonPackages(join(folder, venv))),
  ].filter(Boolean);
}

/** A digest of the dependencies installed for a command in `dir`. Equal installs give equal ones. */
export function installDigest(root: string, dir: string, command: string): string {
  const folders = [...foldersUpTo(root, dir), ...installsBelow(dir, command)];
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  // Activating the project's own environment changes nothing that is not counted already.
  const active = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((venv) =>
    venv && !/^\.?venv$/.test(relative(root, venv)) ? pythonPackages(venv) : [],
  );
  return digest([folders.flatMap((folder) => installIn(folder, root)), active]);
}

/** To git, a submodule that was never fetched is the same content as one that was. */
export function emptySubmodules(root: string): string[] {
  const text = attempt(() => readFileSync(join(root, ".gitmodules"), "utf8")) ?? "";
  const paths = [...text.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm)].map(([, path = ""]) => path);
  return paths.filter((path) => !existsSync(join(root, path, ".git")));
}
