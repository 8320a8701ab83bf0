import { resolve } from "node:path";
import type { Check } from "../config/checks.js";
import type { Project } from "../config/project.js";
import { checkEnvironment, pathKey } from "../run/environment.js";

const SYSTEMS: Record<string, string> = { macos: "darwin", mac: "darwin", windows: "win32" };

/** Why this machine cannot run the check, if it cannot. */
export async function unmetRequirement(
  check: Check,
  { repo, dir, config }: Project,
): Promise<string | undefined> {
  if (!check.requires) return undefined;
  const { os = [], commands = [], env: names = [] } = check.requires;
  const systems = os.map((name) => SYSTEMS[name.toLowerCase()] ?? name.toLowerCase());
  if (systems.length > 0 && !systems.includes(process.platform)) return `needs ${os.join(" or ")}`;
  const env = checkEnvironment(
    check,
    config,
    { root: repo.root, dir, inherited: process.env },
    null,
  );
  const unset = names.find((name) => !env[name]);
  if (unset) return `needs the variable ${unset}${process.env[unset] ? " (see stripEnv)" : ""}`;
  const { default: which } = await import("which");
  const lacking = commands.find((command) => {
    const program = /[\\/]/.test(command) ? resolve(dir, check.cwd, command) : command;
    return !which.sync(program, { path: env[pathKey(env)], nothrow: true });
  });
  return lacking && `needs the command ${lacking}`;
}
