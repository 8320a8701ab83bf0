import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, prepares } from "../project/checks.js";
import { nameMatcher, ownEnvironment, usesBase } from "../project/environment.js";
import type { Project } from "../project/load.js";
import { PLATFORM } from "../system/platform.js";
import { lentVenvs, unlockedPython } from "../tools/python/toolchain.js";
import { digest } from "../util/digest.js";
import { hashFiles, hashOutput } from "./inputs.js";
import { keptResolutions } from "./resolutions.js";
import { emptySubmodules, installDigest } from "./toolchain.js";

/** All that a result depends on besides the content and the check's definition, as digests. */
export interface Fingerprint {
  /** What any run depends on: the platform, Node, the check's `inputs` and, if it is told it, the base. */
  toolchain: string;
  /** The base, if the run leaves out what passed there. */
  narrowedBy: string | null;
  /** What only the user's working tree has: its clone, its install, and the gaps of a sparse checkout. */
  workingTree: string;
  /** What only a fresh clone is given: its set-up, and the files carried into it. */
  clone: string;
  /** What a private checkout last installed where there is no lockfile. */
  checkoutInstalls: string[];
  /** The hash of each of `inputs.files`, to name the one that changes. */
  files: Map<string, string>;
}

export interface FingerprintContext {
  project: Project;
  /** The base that checks are told, or null when everything is due. */
  base: string | null;
  /** The checks that leave out what passed at the base. */
  narrowed: ReadonlySet<Check>;
  absent: readonly string[];
  signal: AbortSignal;
}

/** A name for what the check is. An earlier `prepare` check is part of that. */
export function definitionOf(project: Project, check: Check): string {
  const { env, stripEnv, classify } = project.config;
  // A line added above a check in its file changes nothing about it.
  const checks = withPreparers(project, check).map(({ source: _, ...rest }) => rest);
  return digest([project.folder, checks, env, stripEnv, classify]).slice(0, 16);
}

export function withPreparers({ checks }: Project, check: Check): Check[] {
  return [...checks.filter((other) => prepares(other, check)), check];
}

/** As things are now, or as `seen` has them. Undefined if an input cannot be told. */
export async function fingerprintOf(
  check: Check,
  context: FingerprintContext,
  seen = new Map<string, unknown>(),
): Promise<Fingerprint | undefined> {
  const { repo, dir, config } = context.project;
  const once = <T>(key: unknown, look: () => T): T => {
    const name = JSON.stringify(key);
    if (!seen.has(name)) seen.set(name, look());
    return seen.get(name) as T;
  };
  // What a build depends on reaches the checks that use its output.
  const involved = withPreparers(context.project, check);
  const inputs = await Promise.all(involved.map((one) => inputsOf(one, context)));
  if (inputs.some(({ outputs }) => outputs.includes(undefined))) return undefined;
  const carried = await once("carry", () => hashFiles(dir, config.push?.carry));
  const installs = involved.map((one) => {
    const [home, own] = [folderOf(one, dir), one.calls];
    if (!one.packageScope) return once([home, own], () => installDigest(repo.root, home, own));
    // The workspace's own install has a record of every package's.
    const top = once([dir, ""], () => installDigest(repo.root, dir, []));
    return one === check ? [top, once([home], () => installDigest(home, home, []))] : top;
  });
  // A private checkout installs only what a lockfile names.
  const borrowed = involved.flatMap((one) => {
    const home = folderOf(one, dir);
    const hasSetup = config.push?.setup !== undefined;
    return [
      ...unlockedPython(repo.root, home, one.calls),
      ...once(["lent", home], () => lentVenvs(repo.root, home, hasSetup)),
    ];
  });
  const empty = emptySubmodules(repo.root);
  return {
    toolchain: digest([PLATFORM, process.arch, process.version, empty, inputs]),
    narrowedBy: context.narrowed.has(check) ? context.base : null,
    workingTree: digest([repo.commonDir, installs, context.absent]),
    clone: digest([config.push?.setup, [...carried], ...borrowed]),
    checkoutInstalls: keptResolutions(repo.root),
    files: new Map(inputs.at(-1)?.files),
  };
}

interface Inputs {
  variables: [name: string, value: string | undefined][];
  files: [path: string, hash: string][];
  outputs: (string | undefined)[];
  base: string | null;
}

async function inputsOf(
  check: Check,
  { project, base, signal }: FingerprintContext,
): Promise<Inputs> {
  const { dir } = project;
  const { env: names = [], files: globs = [], commands = [] } = check.inputs ?? {};
  const env = check.inputs ? ownEnvironment(check, project, base) : {};
  const isNamed = nameMatcher(names);
  const variables = Object.entries(env).filter(([name]) => isNamed(name));
  const [files, ...outputs] = await Promise.all([
    hashFiles(dir, globs),
    ...commands.map((line) => hashOutput(line, folderOf(check, dir), env, signal)),
  ]);
  return {
    variables: variables.sort(),
    files: [...files],
    outputs,
    base: usesBase(check) ? base : null,
  };
}

/** A pushed commit may have a folder that the working tree lacks. */
function folderOf(check: Check, dir: string): string {
  return existsSync(join(dir, check.cwd)) ? join(dir, check.cwd) : dir;
}
