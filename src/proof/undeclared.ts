// With no lockfile, the user's Python environment stands in for a fresh clone's, which would lack
// what the change imports and nothing asks for. What the base imports, it is taken to get somehow.
import { existsSync } from "node:fs";
import { delimiter, dirname, join, posix } from "node:path";
import type { Changeset } from "../changes/changeset.js";
import { checkFolders } from "../changes/project-folders.js";
import { type Files, openFiles } from "../git/files.js";
import { grep } from "../git/grep.js";
import { pathKey } from "../project/environment.js";
import { isInside } from "../system/paths.js";
import { programsOf } from "../tools/catalog.js";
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
  /** What a private checkout must not find: modules, by their paths without an extension, and records. */
  hidden: string[];
}

/** What one version of the project imports and asks for. */
interface Needs {
  /** Top-level modules, each with a file that imports it. */
  imports: Map<string, string>;
  requirements: Requirement[];
}

const IMPORT =
  /^\s*(?:from\s+(\w[\w.]*)\s+import\b|import\s+([\w.]+(?: as \w+)?(?:, *[\w.]+(?: as \w+)?)*)\s*(?:$|[#;]))/;

async function importsOf(files: Files): Promise<Needs["imports"]> {
  const imports = new Map<string, string>();
  const pattern = "^[[:space:]]*(import|from)[[:space:]]+[a-z_]";
  await grep(files, { pattern, pathspecs: ["*.py"] }, (path, line) => {
    const [, from, names = from ?? ""] = IMPORT.exec(line) ?? [];
    for (const [, module = ""] of names.matchAll(/(?:^|,) *(\w+)/g))
      if (!imports.has(module)) imports.set(module, path);
  });
  return imports;
}

async function requirementsOf(files: Files): Promise<Requirement[]> {
  const lists = (await files.list()).filter((path) => REQUIREMENT_LIST.test(path));
  // Any other text file is a list only if one of these names it.
  const paths = new Set(lists.filter((path) => /requirements|(?<!\.txt|\.in)$/i.test(path)));
  // In Python code, such a command is the advice of an error message.
  const search = { pattern: INSTALL_COMMAND, pathspecs: [":!*.py"] };
  await grep(files, search, (path) => paths.add(path));
  const requirements: Requirement[][] = [];
  for (const path of paths) {
    const text = (await files.read(path)) ?? "";
    requirements.push(requirementsIn(path, text));
    for (const list of lists) if (text.includes(posix.basename(list))) paths.add(list);
  }
  return requirements.flat();
}

const plain = ({ name }: Distribution): Requirement => ({ name, extras: [] });

function undeclaredAmong(installed: Distribution[], now: Needs, before: Needs): Undeclared[] {
  const notFromIndex = installed.filter((it) => !it.isFromIndex).map(plain);
  const declaredBefore = broughtBy([...notFromIndex, ...before.requirements], installed);
  const usedByBase = installed
    .filter(({ name }) => !declaredBefore.has(name))
    .filter(({ modules }) => modules.some((module) => before.imports.has(module)))
    .map(plain);
  const provided = broughtBy([...notFromIndex, ...now.requirements, ...usedByBase], installed);
  const unrequested = installed.filter(({ name }) => !provided.has(name));
  // A namespace such as `google` belongs to several distributions.
  const shared = new Set(installed.flatMap((it) => (provided.has(it.name) ? it.modules : [])));
  const ownModules = ({ modules }: Distribution): string[] =>
    modules.filter((module) => !shared.has(module));
  return unrequested.flatMap((distribution) => {
    const { name } = distribution;
    const module = ownModules(distribution).find((it) => now.imports.has(it));
    if (module === undefined) return [];
    const importer = formatList([`${now.imports.get(module)}`]);
    const problem = `${importer} imports ${module}, which is installed here but is not among the project's requirements`;
    const fix = `Add ${name.replaceAll("_", "-")} to the project's requirements, and commit that`;
    // A plugin that needs it would not load without it.
    const hidden = unrequested
      .filter((it) => broughtBy([plain(it)], installed).has(name))
      .flatMap((it) => [it.record, ...ownModules(it).map((one) => join(dirname(it.record), one))]);
    return { doubt: { path: module, problem, fix }, hidden };
  });
}

async function installedFor(root: string, dir: string): Promise<Distribution[]> {
  const key = pathKey(process.env);
  const path = [...venvPrograms(root, dir, process.env), process.env[key]].join(delimiter);
  const all = await distributionsFor(existsSync(dir) ? dir : root, { ...process.env, [key]: path });
  // The project's own were installed with the requirements of some other commit.
  return all.map((it) => (it.folder && isInside(root, it.folder) ? { ...it, requires: [] } : it));
}

export async function findUndeclared(changeset: Changeset): Promise<Undeclared[]> {
  const { project, base, differences } = changeset;
  const { root } = project.repo;
  const listChanged = differences.some(({ path }) => REQUIREMENT_LIST.test(path));
  const mayDiffer =
    !base.commit || listChanged || differences.some((it) => it.path.endsWith(".py"));
  if (!mayDiffer) return [];
  const dirs = checkFolders(project)
    .map((folder) => join(root, folder))
    .filter((dir) => !PYTHON_LOCKFILES.some((name) => existsSync(join(dir, name))));
  if (dirs.length === 0) return [];
  const { files } = project;
  const earlier = base.commit ? openFiles(root, base.commit) : undefined;
  const [imports, known] = await Promise.all([
    importsOf(files),
    earlier ? importsOf(earlier) : new Map(),
  ]);
  if (![...imports.keys()].some((module) => listChanged || !known.has(module))) return [];

  // Whoever runs the checks has their tools.
  const commands = project.checks.map(({ command }) => command);
  const tools = [...programsOf("python"), ...commands].flatMap(requirementsInWords);
  const now = { imports, requirements: [...tools, ...(await requirementsOf(files))] };
  const before = { imports: known, requirements: earlier ? await requirementsOf(earlier) : [] };
  const homes = new Map(dirs.map((dir) => [`${venvPrograms(root, dir, process.env)}`, dir]));
  const environments = await Promise.all([...homes.values()].map((it) => installedFor(root, it)));
  return environments.flatMap((installed) => undeclaredAmong(installed, now, before));
}
