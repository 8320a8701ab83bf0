// What a project with no lockfile asks for, and which installed distributions that brings.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { realPath, textIn } from "../../system/files.js";
import { system } from "../../system/platform.js";
import { attempt } from "../../util/errors.js";
import { parseToml } from "../../util/toml.js";
import { normalName, packagesIn } from "./environments.js";

export interface Requirement {
  name: string;
  extras: string[];
}

export interface Distribution {
  name: string;
  /** Its `.dist-info` folder. */
  record: string;
  /** The top-level modules that it installed. */
  modules: string[];
  /** What it requires, each with the extras that ask for it, if only they do. */
  requires: { requirement: Requirement; forExtras: string[] }[];
  /** Other installers, and URLs and paths, do not go by the index's names. */
  isFromIndex: boolean;
  /** The folder that it was installed from, if any. */
  folder: string | undefined;
}

/** The files that may list requirements. */
export const REQUIREMENT_LIST =
  /\.(txt|in|pip)$|(^|\/)((pyproject|hatch|pixi)\.toml|setup\.(py|cfg)|tox\.(ini|toml)|noxfile\.py|Pipfile(\.lock)?|pdm\.lock|(env|conda)[\w.-]*\.ya?ml)$/i;

/** A POSIX expression for a command that installs packages. */
export const INSTALL_COMMAND = "(pip|conda|mamba)[0-9.]* (.* )?(install|create) ";

const NAME = String.raw`([a-z\d][\w.-]*) *(?:\[([\w ,.-]*)\])?`;
/** A line, a quoted text or an item that starts with a name, and has at most a version or marker after it. */
const LISTED = new RegExp(
  String.raw`(?:^[ \t-]*|["'=:,] *)${NAME}(?= *(?:$|[<>=!~;@("',\\]))`,
  "gim",
);
const ANY = new RegExp(NAME, "gi");

function matching(pattern: RegExp, text: string): Requirement[] {
  return [...text.matchAll(pattern)].map(([, name, extras]) => ({
    name: normalName(name),
    extras: (extras?.match(/[\w.-]+/g) ?? []).map(normalName),
  }));
}

export function requirementsInWords(command: string): Requirement[] {
  return matching(ANY, command);
}

/** The keys and texts of a TOML document that lie below a key for dependencies, one to a line. */
function dependenciesOf(value: unknown, isBelow = false): string {
  if (typeof value !== "object") return isBelow ? `${value}` : "";
  return Object.entries(value ?? {})
    .flatMap(([key, inner]) => [
      isBelow ? key : "",
      dependenciesOf(inner, isBelow || /dependenc|requires|deps|tox_ini/.test(key)),
    ])
    .join("\n");
}

export function requirementsIn(path: string, text: string): Requirement[] {
  // pip also reads UTF-16, which is what PowerShell makes of `pip freeze >`.
  const code = text.replace(/[\0\ufffd]/g, "").replace(/(^|[ \t])#.*/gm, "");
  const commands = code.replace(/\\\r?\n/g, " ").match(RegExp(`${INSTALL_COMMAND}.*`, "gi")) ?? [];
  const list = path.endsWith(".toml") ? dependenciesOf(parseToml(text)) : code;
  const listed = REQUIREMENT_LIST.test(path) ? matching(LISTED, list) : [];
  return [...listed, ...commands.flatMap(requirementsInWords)];
}

function distributionAt(record: string, name: string): Distribution {
  const textOf = (file: string): string => textIn(join(record, file)) ?? "";
  const requires = (textOf("METADATA").match(/(?<=^Requires-Dist:).*/gm) ?? []).flatMap((line) => {
    const forExtras = (line.match(/(?<=extra *== *["'])[^"']+/g) ?? []).map(normalName);
    return requirementsInWords(line)
      .slice(0, 1)
      .map((requirement) => ({ requirement, forExtras }));
  });
  const modules = textOf("RECORD").match(/^(?!__pycache__)\w+(?=\/|\.([\w-]+\.)?(py|so|pyd),)/gm);
  const url = attempt(() => `${JSON.parse(textOf("direct_url.json")).url}`);
  const isFromIndex = !url && /^(pip|uv)\b/.test(textOf("INSTALLER"));
  const folder = attempt(() => realPath(fileURLToPath(`${url}`)));
  return { name, record, modules: [...new Set(modules)], requires, isFromIndex, folder };
}

/** Those that the Python of this environment can import. */
export async function distributionsFor(
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Distribution[]> {
  const args = ["-X", "utf8", "-c", "import sys; print(*sys.path, sep='\\n')"];
  const asked = promisify(execFile)(system.python, args, { cwd, env, timeout: 30_000 });
  // If it cannot start, none of its packages can have helped a check.
  const { stdout } = await asked.catch(() => ({ stdout: "" }));
  return (stdout.match(/.*-packages$/gm) ?? []).flatMap((site) =>
    packagesIn(site).map(([name, version]) =>
      distributionAt(join(site, `${name}-${version}.dist-info`), normalName(name)),
    ),
  );
}

/** The names of all that an install of `wanted` brings. */
export function broughtBy(
  wanted: readonly Requirement[],
  installed: readonly Distribution[],
): Set<string> {
  const byName = new Map(installed.toReversed().map((it) => [it.name, it]));
  const reached = new Map(wanted.map((it) => [JSON.stringify(it), it]));
  for (const { name, extras } of reached.values())
    for (const { requirement, forExtras } of byName.get(name)?.requires ?? [])
      if (forExtras.length === 0 || forExtras.some((it) => extras.includes(it)))
        reached.set(JSON.stringify(requirement), requirement);
  return new Set([...reached.values()].map(({ name }) => name));
}
