// What a project with no lockfile asks for, and which installed distributions that brings.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { textIn } from "../../system/files.js";
import { system } from "../../system/platform.js";
import { normalName, packagesIn } from "./environments.js";

/** A normal name, and the extras that are asked for. */
export type Requirement = [name: string, ...extras: string[]];

export interface Distribution {
  name: string;
  /** Its `.dist-info` folder. */
  record: string;
  /** The top-level modules that it installed. */
  modules: string[];
  /** What it requires, each with the extra that asks for it, if any. */
  requires: { requirement: Requirement; extra: string | undefined }[];
  /** Other installers, and URLs and paths, do not go by the index's names. */
  isFromIndex: boolean;
}

/** The files that list requirements. */
export const REQUIREMENT_LIST =
  /(requirements|deps).*\.(txt|in|pip)$|(^|\/)((pyproject|hatch|pixi)\.toml|setup\.(py|cfg)|tox\.(ini|toml)|noxfile\.py|Pipfile(\.lock)?|pdm\.lock|(env|conda)[\w.-]*\.ya?ml)$/i;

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
  return [...text.matchAll(pattern)].map(([, name, extras]) => [
    normalName(name),
    ...(extras?.match(/[\w.-]+/g) ?? []).map(normalName),
  ]);
}

export function requirementsInWords(command: string): Requirement[] {
  return matching(ANY, command);
}

export function requirementsIn(path: string, text: string): Requirement[] {
  const code = text.replace(/(^|[ \t])#.*/gm, "");
  const commands = code.replace(/\\\r?\n/g, " ").match(RegExp(`${INSTALL_COMMAND}.*`, "gi")) ?? [];
  const listed = REQUIREMENT_LIST.test(path) ? matching(LISTED, code) : [];
  return [...listed, ...commands.flatMap(requirementsInWords)];
}

function distributionAt(record: string, name: string): Distribution {
  const textOf = (file: string): string => textIn(join(record, file)) ?? "";
  const hasUrl = existsSync(join(record, "direct_url.json"));
  // One that was installed from a folder may have had other requirements then.
  const metadata = textOf("direct_url.json").includes('"dir_info"') ? "" : textOf("METADATA");
  const requires = (metadata.match(/(?<=^Requires-Dist:).*/gm) ?? []).flatMap((line) => {
    const extra = /extra *== *["']([^"']+)/.exec(line)?.[1];
    return requirementsInWords(line)
      .slice(0, 1)
      .map((requirement) => ({ requirement, extra: extra && normalName(extra) }));
  });
  const modules = textOf("RECORD").match(/^(?!__pycache__)\w+(?=\/|\.([\w-]+\.)?(py|so|pyd),)/gm);
  const isFromIndex = !hasUrl && /^(pip|uv)\b/.test(textOf("INSTALLER"));
  return { name, record, modules: [...new Set(modules)], requires, isFromIndex };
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
  const reached = new Map(wanted.map((it) => [`${it}`, it]));
  for (const [name, ...extras] of reached.values())
    for (const { requirement, extra } of byName.get(name)?.requires ?? [])
      if (!extra || extras.includes(extra)) reached.set(`${requirement}`, requirement);
  return new Set([...reached.values()].map(([name]) => name));
}
