import { delimiter, join } from "node:path";
import type { Config } from "../config/schema.js";
import type { Settings } from "../config/settings.js";
import { LOCAL_GIT_VARIABLES } from "../git/environment.js";
import { foldersUpTo } from "../system/paths.js";
import { keyOf, layered, namesIgnoreCase } from "../system/variables.js";
import { venvPrograms } from "../tools/python/environments.js";
import type { Check } from "./checks.js";

/** A test must not spend money, or pass, because of a key that happens to be in someone's shell. */
const PROVIDER_KEYS = [
  ...["OPENAI", "AZURE_OPENAI", "CODEX", "ANTHROPIC", "GEMINI", "GOOGLE", "GOOGLE_GENERATIVE_AI"],
  ...["MISTRAL", "COHERE", "CO", "GROQ", "XAI", "DEEPSEEK", "OPENROUTER", "TOGETHER"],
  ...["FIREWORKS", "PERPLEXITY", "CEREBRAS"],
]
  .map((provider) => `${provider}_API_KEY`)
  .concat("ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK");

/** Settings of this run, which a gate started by a check must not take for its own. */
const OWN_VARIABLES = ["VERIFY_BASE", "VERIFY_SKIP"];

/** These caches outlive a change of another file or of a plugin, and would pass broken code. */
const DEFAULTS = {
  CI: "true",
  VITEST_FS_MODULE_CACHE: "false",
  BABEL_DISABLE_CACHE: "1",
  RUFF_NO_CACHE: "true",
};

export function isCI(): boolean {
  return !["", "0", "false"].includes(process.env.CI?.toLowerCase() ?? "");
}

export function usesBase({ run, fix, inputs }: Check): boolean {
  return [run, fix, ...(inputs?.env ?? [])].some((text) => /\bVERIFY_BASE\b/.test(text ?? ""));
}

/** Matches the names of variables, where `*` stands for any text. */
export function nameMatcher(globs: readonly string[]): (name: string) => boolean {
  const sources = globs.map((glob) => glob.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
  const pattern = new RegExp(`^(${sources.join("|")})$`, namesIgnoreCase() ? "i" : "");
  return (name) => pattern.test(name);
}

/** Windows spells it "Path", and a copy of the environment is no longer blind to case. */
export function pathKey(env: NodeJS.ProcessEnv): string {
  return keyOf(env, "PATH");
}

/** Without git's variables, and with the `node_modules/.bin` of `cwd` and above on the PATH. */
export function commandEnvironment(
  inherited: NodeJS.ProcessEnv,
  root: string,
  cwd: string,
  programs: string[] = [],
): NodeJS.ProcessEnv {
  const env = { ...inherited };
  for (const name of LOCAL_GIT_VARIABLES) delete env[keyOf(env, name)];
  const key = pathKey(env);
  const bins = foldersUpTo(root, cwd).map((dir) => join(dir, "node_modules", ".bin"));
  return { ...env, [key]: [...bins, ...programs, env[key]].filter(Boolean).join(delimiter) };
}

export interface Place {
  /** The top folder of the working tree or the private checkout. */
  root: string;
  /** The config's folder in it. */
  dir: string;
  inherited: NodeJS.ProcessEnv;
  /** Has the last word on the environment of a check that runs in `cwd`. */
  adjust?(env: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv;
}

/** pnpm starts the gate with folders on `NODE_PATH` in which any undeclared package is found. */
function withoutOwnModules({ NODE_PATH = "", ...env }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isPnpms = /[\\/]\.pnpm[\\/]|[\\/](node_modules|links[\\/]@)[\\/]verify-gate[\\/]/;
  const rest = NODE_PATH.split(delimiter).filter((it) => it && !isPnpms.test(it));
  return rest.length > 0 ? { ...env, NODE_PATH: rest.join(delimiter) } : env;
}

export function checkEnvironment(
  check: Check,
  config: Config,
  place: Place,
  base: string | null,
): NodeJS.ProcessEnv {
  const stripped = nameMatcher([...(config.stripEnv ?? PROVIDER_KEYS), ...OWN_VARIABLES]);
  const kept = Object.entries(place.inherited).filter(([name]) => !stripped(name));
  const env = layered([
    DEFAULTS,
    withoutOwnModules(Object.fromEntries(kept)),
    config.env,
    check.env,
    base && usesBase(check) ? { VERIFY_BASE: base } : {},
  ]);
  const cwd = join(place.dir, check.cwd);
  const all = commandEnvironment(env, place.root, cwd, venvPrograms(place.root, cwd, env));
  return place.adjust?.(all, cwd) ?? all;
}

/** The environment that the check would get in the user's working tree. */
export function ownEnvironment(
  check: Check,
  { repo, dir, config }: Settings,
  base: string | null = null,
): NodeJS.ProcessEnv {
  return checkEnvironment(check, config, { root: repo.root, dir, inherited: process.env }, base);
}
