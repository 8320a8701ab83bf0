// What a call of the native tsc read.
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { textIn } from "../../system/files.js";
import { allFoldersUp, isInside } from "../../system/paths.js";
import { recordOf } from "../../util/json.js";
import type { InputLister, ToolInputs } from "../tool.js";

/** It watches, writes a profile, or takes more arguments from a file. */
const UNLISTED = /^(@|--?(w|watch|init|generate\w+|pprofDir)$)/i;
const BUILDS = /^--?(b|build)$/i;
/** With these a build reads what each project's config says. */
const OF_A_BUILD = /^--?(b|build|f|force|v|verbose|pretty|noEmit)$/i;

function configAt(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? join(path, "tsconfig.json") : path;
}

function extendedBy(config: string, name: string): string {
  if (!/^[./]/.test(name)) {
    const require = createRequire(config);
    const tries = [name, `${name}/tsconfig.json`].flatMap((it) => {
      try {
        return require.resolve(it);
      } catch {
        return [];
      }
    });
    const found = tries.find((it) => it.endsWith(".json"));
    if (!found) throw new Error(`${name} was not found`);
    return found;
  }
  const path = resolve(dirname(config), name);
  return path.endsWith(".json") || !existsSync(`${path}.json`) ? path : `${path}.json`;
}

function referencesOf(path: string): string[] {
  const { references = [] } = recordOf(parse(textIn(path) ?? ""));
  return [references].flat().map((it) => configAt(resolve(dirname(path), `${recordOf(it).path}`)));
}

/** With all that they refer to, and what `more` gives for each. */
function followed(first: string[], more = (_: string): string[] => []): string[] {
  const configs = new Set(first);
  for (const path of configs)
    for (const it of [...referencesOf(path), ...more(path)]) configs.add(it);
  return [...configs];
}

function basesOf(path: string): string[] {
  const names = [recordOf(parse(textIn(path) ?? "")).extends ?? []].flat();
  return names.map((name) => extendedBy(path, `${name}`));
}

type ProjectInputs = Required<Omit<ToolInputs, "stat">>;

async function projectInputs(
  args: string[],
  { cwd, ask }: Parameters<InputLister>[0],
): Promise<ProjectInputs> {
  const named = args.find((_, at) => /^--?(p|project)$/i.test(args[at - 1] ?? ""));
  const config = named
    ? configAt(resolve(cwd, named))
    : allFoldersUp(cwd).map(configAt).find(existsSync);
  const shown = recordOf(JSON.parse((await ask([...args, "--showConfig"])).join("\n")));
  const { noEmit, outDir, declarationDir = outDir } = recordOf(shown.compilerOptions);
  const hasFiles = [shown.files ?? []].flat().length > 0;
  const emits = hasFiles && noEmit !== true;
  const home = config ? dirname(config) : cwd;
  const outputs = emits ? [outDir, declarationDir].map((it) => resolve(home, `${it ?? ""}`)) : [];
  if (outputs.some((it) => isInside(it, home)))
    throw new Error("its output lies among the sources");
  const listed = (await ask([...args, "--listFilesOnly"])).map((it) => resolve(cwd, it));
  return {
    read: [...listed, ...followed(config ? [config] : [], basesOf)],
    // `a.ts` would overtake `a.d.ts`.
    resolve: listed.flatMap((it) => /^(.*)\.d\.[cm]?ts$/.exec(it)?.[1] ?? []),
    outputs,
  };
}

/** The arguments for each project that a call compiles. */
function projectsOf(args: string[], cwd: string): string[][] {
  if (!args.some((it) => BUILDS.test(it))) return [args];
  const operands = args.filter((it) => !OF_A_BUILD.test(it));
  if (operands.some((it) => it.startsWith("-"))) throw new Error("it has an unknown option");
  const named = (operands.length > 0 ? operands : ["."]).map((it) => configAt(resolve(cwd, it)));
  return followed(named).map((it) => ["-p", it, ...args.filter((arg) => /^--noEmit$/i.test(arg))]);
}

export const tscInputs: InputLister = async (call) => {
  const { args, cwd, files } = call;
  if (args.some((it) => UNLISTED.test(it))) return undefined;
  const all: ProjectInputs[] = [];
  for (const project of projectsOf(args, cwd)) all.push(await projectInputs(project, call));
  const manifests = files.filter((it) => basename(it) === "package.json");
  return {
    read: [...all.flatMap(({ read }) => read), ...manifests],
    resolve: all.flatMap((it) => it.resolve),
    outputs: all.flatMap(({ outputs }) => outputs),
  };
};
