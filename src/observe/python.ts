// How Python's recorder gets into a command, and which launchers lead to it.
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { programName } from "../shell/unwrap.js";
import { allFoldersUp } from "../system/paths.js";
import { system } from "../system/platform.js";
import { keepingOnPath } from "../tools/python/search-path.js";
import type { Start } from "./programs.js";

/** With these, uv runs the command in the project's own environment and in the same folder. */
const UV_OPTION =
  /^(-q|--(quiet|frozen|locked|offline|exact|all-(extras|groups|packages)|(no-)?dev|no-(sync|progress|default-groups)|(extra|(no-|only-)?group)=.*))$/;
const UV_VALUED = /^--(extra|(no-|only-)?group)$/;
const UV_VARIABLES = ["UV_PYTHON", "UV_PROJECT_ENVIRONMENT", "UV_NO_SYNC"];
/** These make uv run it elsewhere, or with variables from a file. */
const UV_DIVERSIONS = /\bUV_(ENV_FILE|PROJECT|WORKING_DIR\w*|ISOLATED|NO_PROJECT)\b/;

/** A copy goes into `folder`, so that its bytecode does too. Returns the line and variables that load it. */
export async function withPythonRecorder(
  source: string,
  folder: string,
  line: string,
  env: NodeJS.ProcessEnv,
): Promise<{ line: string; env: NodeJS.ProcessEnv }> {
  if (!existsSync(source)) return { line, env: {} };
  const copy = join(folder, "python");
  await cp(source, copy, { recursive: true });
  return {
    line: keepingOnPath(line, copy),
    env: { PYTHONPATH: [copy, env.PYTHONPATH].filter(Boolean).join(delimiter) },
  };
}

export function isEnvironment(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}

export interface Launched {
  argv: string[];
  path: string;
  variables: string[];
}

/** The command that `uv run` starts. `settings` names the variables that uv may get. */
export function behindUv(
  { argv, cwd }: { argv: string[]; cwd: string },
  path: string,
  settings: string,
): Launched | undefined {
  if (programName(argv[0] ?? "") !== "uv" || argv[1] !== "run") return undefined;
  let at = 2;
  while (UV_OPTION.test(argv[at] ?? "") || UV_VALUED.test(argv[at] ?? ""))
    at += UV_VALUED.test(argv[at] ?? "") ? 2 : 1;
  if (argv[at] === "--") at++;
  const command = argv[at] === "-m" ? ["python", ...argv.slice(at)] : argv.slice(at);
  const venv = allFoldersUp(resolve(cwd))
    .map((folder) => join(folder, ".venv"))
    .find(isEnvironment);
  // A script may name dependencies of its own.
  if (!venv || /^-|\.pyw?$|^$/.test(command[0] ?? "") || UV_DIVERSIONS.test(settings))
    return undefined;
  const programs = join(venv, system.venvBin);
  return { argv: command, path: programs + delimiter + path, variables: UV_VARIABLES };
}

/** For a shell script that only leads to Python: a version manager's shim, or an installer's way around a long path. */
export function signOfLauncher(
  file: string,
  head: string,
): ((start: Start) => boolean) | undefined {
  const isShim = basename(dirname(file)) === "shims" && /^exec .*(pyenv|asdf)"? exec /m.test(head);
  if (!isShim && !/^#!\/bin\/sh\n'''exec' .*python[\d.]*['"]* "\$0" "\$@"/.test(head))
    return undefined;
  return ({ runtime, main = "" }) => runtime === "python" && basename(main) === basename(file);
}
