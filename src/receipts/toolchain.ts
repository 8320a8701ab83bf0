import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
function pythonPackages(venv: string): string[][] {
  const libraries = names(join(venv, "lib")).map((python) => join("lib", python));
  return [...libraries, "Lib"].map((library) => [
    library,
    ...names(join(venv, library, "site-packages")).filter((name) => name.endsWith("-info")),
  ]);
}

/** A digest of the dependencies that are installed for `dir`. Equal installs give equal digests. */
export function installDigest(root: string, dir: string): string {
  const folders = foldersUpTo(root, dir);
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const active = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((venv) => (venv ? [venv] : []));
  const local = folders.flatMap((folder) => [join(folder, ".venv"), join(folder, "venv")]);
  return digest([
    folders.map((folder, at) => [
      INSTALL_RECORDS.map((record) => fileDigest(join(folder, record))),
      // Tools keep their caches in dot folders, which come and go.
      names(join(folder, "node_modules")).filter((name) => !name.startsWith(".")),
      directDependencies(folder, folders.slice(at)),
    ]),
    [...new Set([...local, ...active])].map(pythonPackages),
  ]);
}
