import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../config/checks.js";
import type { Project } from "../config/project.js";
import { digest } from "../digest.js";
import { checkEnvironment, usesBase } from "../run/environment.js";
import { installDigest } from "./toolchain.js";

/** All that a result depends on besides the content and the check's definition, as digests. */
export interface Conditions {
  /** The clone, the platform, Node, the check's `inputs` and, if it uses it, the base. */
  shared: string;
  /** What only the user's working tree has: its install, and the gaps of a sparse checkout. */
  local: string;
  /** What only a private checkout has: its set-up, and the files carried into it. */
  checkout: string;
  /** The hash of each of `inputs.files`, to name the one that changes. */
  files: Map<string, string>;
}

export interface Situation {
  project: Project;
  /** The base that checks are told, or null when everything is due. */
  base: string | null;
  absent: readonly string[];
  signal: AbortSignal;
}

/** A name for what the check is. An earlier `prepare` check is part of that. */
export function definitionOf(project: Project, check: Check): string {
  const { env, stripEnv, classify } = project.config;
  const needs = project.checks.filter(({ prepare, stage }) => prepare && stage < check.stage);
  return digest([project.folder, [...needs, check], env, stripEnv, classify]).slice(0, 16);
}

/** The conditions as they are now. Undefined if an input cannot be told. */
export async function conditionsOf(
  check: Check,
  { project, base, absent, signal }: Situation,
): Promise<Conditions | undefined> {
  const { repo, dir, config } = project;
  const { env: names = [], files: globs = [], commands = [] } = check.inputs ?? {};
  const carry = config.push?.carry ?? [];
  const inputs =
    globs.length + commands.length + carry.length > 0 ? await import("./inputs.js") : undefined;
  const place = { root: repo.root, dir, inherited: process.env };
  const env =
    names.length + commands.length > 0 ? checkEnvironment(check, config, place, base) : {};
  // A pushed commit may have a folder that the working tree lacks.
  const cwd = existsSync(join(dir, check.cwd)) ? join(dir, check.cwd) : dir;
  const [files = new Map(), carried = [], ...outputs] = await Promise.all([
    inputs?.hashFiles(dir, globs),
    inputs?.hashFiles(dir, carry),
    ...commands.map((line) => inputs?.hashOutput(line, cwd, env, signal)),
  ]);
  if (outputs.includes(undefined)) return undefined;
  const toolchain = [repo.commonDir, process.platform, process.arch, process.version];
  const values = names.map((name) => env[name]);
  return {
    shared: digest([toolchain, values, [...files], outputs, usesBase(check) && base]),
    local: digest([installDigest(repo.root, cwd), absent]),
    checkout: digest([config.push?.setup, [...carried]]),
    files,
  };
}
