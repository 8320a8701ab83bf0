// Windows ignores the case of a variable's name, but a copy of the environment does not.
import { PLATFORM, type Platform } from "./platform.js";

type Variables = NodeJS.ProcessEnv;

export function namesIgnoreCase(platform: Platform = PLATFORM): boolean {
  return platform === "win32";
}

/** The name as `env` spells it. */
export function keyOf(env: Variables, name: string, platform = PLATFORM): string {
  if (!namesIgnoreCase(platform)) return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) ?? name;
}

/** A later layer replaces a variable of an earlier one, however the two spell it. */
export function layered(layers: (Variables | undefined)[], platform = PLATFORM): Variables {
  const env: Variables = {};
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    env[keyOf(env, name, platform)] = value;
  }
  return env;
}
