import { homedir } from "node:os";
import { join } from "node:path";

/** A folder of ours among the user's caches. */
export function cacheFolder(name: string): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "verify-gate", name);
}
