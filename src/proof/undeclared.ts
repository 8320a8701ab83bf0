// With no lockfile, the user's Python environment stands in for a fresh clone's, which would lack
// what the change imports and nothing asks for. What the base imports, it is taken to get somehow.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Changeset } from "../changes/changeset.js";
import { checkFolders } from "../changes/project-folders.js";
import { type Files, openFiles } from "../git/files.js";
import { grep } from "../git/grep.js";
import { pathKey } from "../project/environment.js";
import { venvPrograms } from "../tools/python/environments.js";
import { PYTHON_LOCKFILES } from "../tools/python/managers.js";
import {
  broughtBy,
  type Distribution,
  distributionsFor,
  INSTALL_COMMAND,
  REQUIREMENT_LIST,
  type Requirement,
  requirementsIn,
  requirementsInWords,
} from "../tools/python/requirements.js";
import { formatList } from "../util/format-list.js";
import type { Doubt } from "./doubt.js";

export interface Undeclared {
  doubt: Doubt;
  /** What a fresh clone's environment would lack: modules and records, by their paths without an extension. */
  lacking: string[];
}

/** What one version of the project imports and asks for. */
interface Needs {
  /** Top-level modules, each with a file that imports it. */
  imports: Map<string, string>;
  requirements: Requirement[];
}

const sourceOf = ({ commit }: Files): string[] => [commit ?? "--untracked"];

async function importsOf(files: Files): Promise<Needs["imports"]> {
  const imports = new Map<string, string>();
  const pattern = "^[[:space:]]*(import|from)[[:space:]]+[a-z_]";
  await grep(files, { pattern, pathspecs: ["*.py"], source: sourceOf(files) }, (path, line) => {
    const names = /^\s*from\s+(\S+)/.exec(line)?.[1] ?? line.replace(/^\s*import|[#;].*/g, "");
    for (const [, module = ""] of names.matchAll(/(?:^|,)\s*(\w+)/g))
      if (!imports.has(module)) imports.set(module, path);
  });
  return imports;
}

async function requirementsOf(files: Files): Promise<Requirement[]> {
  const paths = new Set((await files.list()).filter((path) => REQUIREMENT_LIST.test(path)));
  // In Python code, such a command is the advice of an error message.
  const search = { pattern: INSTALL_COMMAND, pathspecs: [":!*.py"], source: sourceOf(files) };
  await grep(files, search, (path) => paths.add(path));
  const read = async (path: string): Promise<Requirement[]> =>
    requirementsIn(path, (await files.read(path)) ?? "");
  return (await Promise.all([...paths].map(read))).flat();
}

const asked = ({ name }: Distribution): Requirement => [name];

function lackedAmong(installed: readonly Distribution[], now: Needs, before: Needs): Undeclared[] {
  const given = installed.filter((it) => !it.isFromIndex).map(asked);
  const declaredBefore = broughtBy([...given, ...before.requirements], installed);
  const taken = installed.filter(
    ({ name, modules }) =>
      !declaredBefore.has(name) && modules.some((module) => before.imports.has(module)),
  );
  const provided = broughtBy([...given, ...now.requirements, ...taken.map(asked)], installed);
  const extra = installed.filter(({ name }) => !provided.has(name));
  // A namespace such as `google` belongs to several distributions.
  const shared = new Set(installed.flatMap((it) => (provided.has(it.name) ? it.modules : [])));
  const ownModules = ({ modules }: Distribution): string[] =>
    modules.filter((module) => !shared.has(module));
  return extra.flatMap((distribution) => {
    const { name } = distribution;
    const module = ownModules(distribution).find((it) => now.imports.has(it));
    if (module === undefined) return [];
    const importer = formatList([`${now.imports.get(module)}`]);
    const problem = `${importer} imports ${module}, which is installed here but is not among the project's requirements`;
    const fix = `Add ${name.replaceAll("_", "-")} to the project's requirements, and commit that`;
    // A plugin that needs it would not load without it.
    const lacking = extra
      .filter((it) => broughtBy([asked(it)], installed).has(name))
      .flatMap((it) => [it.record, ...ownModules(it).map((one) => join(dirname(it.record), one))]);
    return { doubt: { path: module, problem, fix }, lacking };
  });
}

function installedFor(root: string, dir: string): Promise<Distribution[]> {
  const key = pathKey(process.env);
  const path = [...venvPrograms(root, dir, process.env), process.env[key]].join(delimiter);
  return distributionsFor(existsSync(dir) ? dir : root, { ...process.env, [key]: path });
}

export async function undeclaredImports(changeset: Changeset): Promise<Undeclared[]> {
  const { project, base, differences } = changeset;
  const { root } = project.repo;
  const files = openFiles(root, project.files.commit);
  const earlier = base.commit ? openFiles(root, base.commit) : undefined;
  const dirs = checkFolders(project)
    .map((folder) => join(root, folder))
    .filter((dir) => !PYTHON_LOCKFILES.some((name) => existsSync(join(dir, name))));
  if (dirs.length === 0) return [];
  const [imports, known] = await Promise.all([
    importsOf(files),
    earlier ? importsOf(earlier) : new Map(),
  ]);
  const listChanged = differences.some(({ path }) => REQUIREMENT_LIST.test(path));
  if (![...imports.keys()].some((module) => listChanged || !known.has(module))) return [];

  const started = project.checks.flatMap(({ command, calls }) =>
    [command, ...calls.map(({ program }) => program)].flatMap(requirementsInWords),
  );
  const now = { imports, requirements: [...started, ...(await requirementsOf(files))] };
  const before = { imports: known, requirements: earlier ? await requirementsOf(earlier) : [] };
  const homes = new Map(dirs.map((dir) => [`${venvPrograms(root, dir, process.env)}`, dir]));
  const environments = await Promise.all([...homes.values()].map((it) => installedFor(root, it)));
  return environments.flatMap((installed) => lackedAmong(installed, now, before));
}
