import { join } from "node:path";
import { GateError, NO_CHECKS } from "../errors.js";
import { foldersUpTo, gitPath } from "../folders.js";
import { type Files, openFiles } from "../git/files.js";
import type { Repository } from "../git/repository.js";
import { type Check, flattenSteps } from "./checks.js";
import { CONFIG_NAME, type FoundConfig, findConfig, namedConfig } from "./load.js";
import type { Config, StepConfig } from "./schema.js";

/** A folder of a repository, with the rules that govern it. */
export interface Settings {
  repo: Repository;
  /** The config's folder, relative to the root. Empty for the root. */
  folder: string;
  /** The same folder in the user's working tree. */
  dir: string;
  config: Config;
  /** Relative to the root. Without a config: where one would be. */
  configPath: string;
}

export interface Project extends Settings {
  /** The content being verified, from the root. */
  files: Files;
  steps: readonly StepConfig[];
  checks: readonly Check[];
  /** The usual steps for which detection found nothing. */
  missing: string[];
}

export interface Source {
  /** From `--config`. */
  config?: string | undefined;
  /** Read this commit instead of the working tree. */
  commit?: string | undefined;
}

/** A commit's own config, else the working tree's. */
export async function locateConfig(
  repo: Repository,
  { config, commit }: Source,
): Promise<FoundConfig | undefined> {
  if (config !== undefined) return namedConfig(repo, config);
  const own = commit ? await findConfig(repo, openFiles(repo.root, commit)) : undefined;
  return own ?? findConfig(repo, openFiles(repo.root));
}

export function settingsOf(repo: Repository, found: FoundConfig | undefined, at = ""): Settings {
  const folder = found?.folder ?? at;
  const dir = join(repo.root, folder);
  const configPath = found?.path ?? gitPath(repo.root, join(dir, CONFIG_NAME));
  return { repo, folder, dir, config: found?.config ?? {}, configPath };
}

export async function loadProject(repo: Repository, source: Source): Promise<Project> {
  return projectOf(repo, await locateConfig(repo, source), source.commit);
}

/** The project of a config; without steps in it, they are detected in the commit or working tree. */
export async function projectOf(
  repo: Repository,
  found: FoundConfig | undefined,
  commit: string | undefined,
): Promise<Project> {
  const assemble = (folder: string, steps: StepConfig[], missing: string[]): Project => {
    const settings = settingsOf(repo, found, folder);
    const checks = flattenSteps(steps, settings.configPath);
    return { ...settings, files: openFiles(repo.root, commit), steps, checks, missing };
  };
  const configured = found?.config.steps;
  if (found && configured) {
    if (configured.length === 0) throw noChecks(`"steps" in ${found.path} is empty`);
    return assemble(found.folder, configured, []);
  }
  const { detect } = await import("./detect/index.js");
  // The root comes first, so that the verdict does not depend on the folder it was asked in.
  const candidates = found
    ? [found.folder]
    : foldersUpTo(repo.root, repo.cwd).map((dir) => gitPath(repo.root, dir));
  for (const folder of candidates.reverse()) {
    const { steps, missing } = await detect(openFiles(repo.root, commit, folder));
    if (steps.length > 0) return assemble(folder, steps, missing);
  }
  throw noChecks(
    "no script, target or project file here runs a formatter, linter or tests (watchers, npm's placeholder test and calls of the gate itself do not count)",
  );
}

function noChecks(cause: string): GateError {
  return new GateError(
    "config",
    `${NO_CHECKS}, so nothing was verified: ${cause}.`,
    `Add a "test" script that runs the tests once, or write ${CONFIG_NAME}: {"steps": [{"name": "test", "run": "COMMAND"}]}`,
  );
}
