import { posix } from "node:path";
import type { Files } from "../../git/files.js";
import { quote } from "../../shell/quote.js";
import { pathFrom } from "../../system/paths.js";
import { programsOf } from "../../tools/catalog.js";
import { workingScript } from "../../tools/node/install-scripts.js";
import { NODE_MANAGER } from "../../tools/node/managers/index.js";
import { berry } from "../../tools/node/managers/yarn.js";
import { findPackage } from "../../tools/node/package.js";
import { textsOf } from "../../util/json.js";
import type { Check } from "../checks.js";
import { mentions, projectFolders, within } from "./folders.js";
import { JUSTFILE } from "./just.js";
import { LANGUAGES } from "./languages/index.js";
import { readPython } from "./languages/python-project.js";

const CALLS_SCRIPTS = new RegExp(`\\b(make|just|${NODE_MANAGER})\\b`);

/** A command, and the folder of the repository that it runs in. */
type Install = [folder: string, command: string];

async function nodeInstall(files: Files): Promise<Install | undefined> {
  const project = await findPackage(files);
  if (!project) return undefined;
  const { manifest, manager, lock, top, isWorkspace } = project;
  const fields = [
    manifest.dependencies,
    manifest.devDependencies,
    manifest.optionalDependencies,
    manifest.peerDependencies,
  ];
  const hasWork = fields.some((field) => textsOf(field).size > 0) || workingScript(manifest);
  if (!isWorkspace && manager !== berry && !hasWork) return undefined;
  const install = lock ? manager.frozenInstall : manager.unlockedInstall;
  return [top, [project.launcher(top), install, manager.offline].filter(Boolean).join(" ")];
}

async function scriptsText(files: Files): Promise<string> {
  const isScripts = (path: string): boolean =>
    JUSTFILE.test(path) || /^((GNU)?makefile|package\.json)$/i.test(path);
  return (await Promise.all((await files.list()).filter(isScripts).map(files.read))).join("\n");
}

async function pythonInstall(files: Files): Promise<Install | undefined> {
  const { manager, locked, select } = (await readPython(files)) ?? {};
  const selection = select?.() ?? [];
  if (!manager) return undefined;
  if (manager === "poetry")
    return [files.folder, ["poetry install --no-interaction --sync", ...selection].join(" ")];
  // The project's own way to install tells which extras its checks need.
  const own = /^\s+@?uv sync .*/m.exec(await scriptsText(files))?.[0] ?? "";
  const chosen = own.match(/--(all-(extras|groups|packages)|(extra|group)[ =][\w-]+)/g) ?? [];
  const options = new Set([...chosen.map((option) => option.replace(" ", "=")), ...selection]);
  // uv refuses to be given both.
  const kept = [...options].filter(
    (it) => !(it.startsWith("--extra") && options.has("--all-extras")),
  );
  return [files.folder, ["uv sync", ...(locked ? ["--locked"] : []), ...kept].join(" ")];
}

/** The installs of those other languages whose programs the text names. */
function otherInstalls(files: Files, text: string): Promise<Install | undefined>[] {
  const words = text.split(/[^\w-]+/);
  return LANGUAGES.filter(({ name, launchers }) => {
    const programs = programsOf(name);
    return words.some((word) => programs.includes(word) || launchers.test(word));
  }).map(async (language): Promise<Install | undefined> => {
    const command = await language.install?.(files);
    return command ? [files.folder, command] : undefined;
  });
}

/** The command, run in the folder of `files`, that readies a fresh checkout for the checks. */
export async function detectSetup(
  files: Files,
  checks: readonly Pick<Check, "command" | "cwd">[] = [],
): Promise<string | undefined> {
  const own = checks.filter(({ cwd }) => posix.normalize(cwd) === ".").map((it) => it.command);
  const callsScripts = own.some((command) => CALLS_SCRIPTS.test(command));
  const text = [...own, callsScripts ? await scriptsText(files) : ""].join("\n");
  const isHome = (folder: string): boolean =>
    checks.some(({ cwd }) => pathFrom("", cwd) === folder);
  const entered = (await projectFolders(files)).filter((it) => isHome(it) || mentions(text, it));
  const runsPython = checks.length === 0 || /\b(uv|poetry|py\w+|mypy|ruff)\b/.test(text);
  const installs = await Promise.all([
    nodeInstall(files),
    runsPython ? pythonInstall(files) : undefined,
    ...otherInstalls(files, text),
    ...entered.flatMap((folder) => [
      ...[nodeInstall, pythonInstall].map((it) => it(within(files, folder))),
      ...otherInstalls(within(files, folder), [text, ...checks.map((it) => it.command)].join("\n")),
    ]),
  ]);

  const commands: string[] = [];
  const distinct = new Map(installs.flatMap((it) => (it ? [[it.join("\0"), it] as const] : [])));
  let at = files.folder;
  for (const [folder, command] of distinct.values()) {
    const path = pathFrom(at, folder);
    commands.push(...(path ? [`cd ${quote(path)}`] : []), command);
    at = folder;
  }
  return commands.join(" && ") || undefined;
}
