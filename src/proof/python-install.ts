// Whether a Python environment is the one that its lockfile would make.

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Changeset } from "../changes/changeset.js";
import { namesIn, textIn } from "../system/files.js";
import { gitPath } from "../system/paths.js";
import { normalName, packagesIn, sitePackages } from "../tools/python/environments.js";
import { lockedPackages, projectName } from "../tools/python/install.js";
import { PYTHON_LOCKFILES } from "../tools/python/managers.js";
import { formatList } from "../util/format-list.js";
import type { Doubt } from "./doubt.js";

/** An installer writes a package's RECORD within moments of its last file. */
const SLACK_MS = 1000;
const UNLISTED = /(^|\/)(__pycache__\/|_virtualenv\.|\.DS_Store$)/;

/** A file, changed after `since`, that no package installed or that is newer than its package. */
export function editedPythonFile(site: string, since = 0): string | undefined {
  const installedAt = new Map<string, number>();
  for (const record of namesIn(site).map((name) => join(site, name, "RECORD"))) {
    const lines = textIn(record)?.matchAll(/^"?(.*?)"?,[^,]*,\d*\r?$/gm) ?? [];
    const paths = [...lines].map(([, path = ""]) => path);
    const recordedAt = paths.length > 0 ? lstatSync(record).mtimeMs : 0;
    for (const path of paths)
      installedAt.set(path, Math.max(recordedAt, installedAt.get(path) ?? 0));
  }
  return readdirSync(site, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .find((file) => {
      const path = gitPath(site, file);
      if (UNLISTED.test(path)) return false;
      return lstatSync(file).mtimeMs > Math.max(since, (installedAt.get(path) ?? 0) + SLACK_MS);
    });
}

/** `venvs` serve the project in `folder`, if that has a lockfile. */
export function pythonInstallDoubts(
  { project, base, differences }: Changeset,
  folder: string,
  venvs: readonly string[],
): Doubt[] {
  const { root } = project.repo;
  const manifest = posix.join(folder, "pyproject.toml");
  const lock = PYTHON_LOCKFILES.map((name) => posix.join(folder, name)).find((path) =>
    existsSync(join(root, path)),
  );
  if (!lock) return [];
  const fix = `Declare what the code needs in ${manifest}, and commit ${lock}`;
  const mayHaveChanged = !base.commit || differences.some(({ path }) => path === manifest);
  const unsure = `only an install can tell whether ${lock} fits ${manifest}`;
  if (mayHaveChanged) return [{ path: lock, problem: unsure, fix }];
  const [entriesOf, own] = [lockedPackages(join(root, lock)), projectName(join(root, folder))];
  for (const site of venvs.flatMap(sitePackages)) {
    for (const [spelt, version] of packagesIn(site)) {
      const name = normalName(spelt);
      if (name === own || entriesOf(name).some((it) => (it.version ?? version) === version))
        continue;
      return [{ path: name, problem: `${name} is not installed as ${lock} has it`, fix }];
    }
    const edited = editedPythonFile(site);
    if (!edited) continue;
    const path = gitPath(root, edited);
    const problem = `${formatList([path])} changed after the install`;
    return [{ path, problem, fix: "Undo that by making the environment anew" }];
  }
  return [];
}
