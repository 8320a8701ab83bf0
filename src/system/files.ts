import {
  accessSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  type Stats,
  statSync,
} from "node:fs";
import { attempt, succeeds } from "../util/errors.js";
import { PLATFORM } from "./platform.js";

const RENAME_TRIES = 10;
const RENAME_PAUSE_MS = 20;

/** A relative path as git lists it. On macOS git composes accents, whatever the disk holds. */
export function gitSpelling(path: string, platform = PLATFORM): string {
  if (platform === "win32") return path.replaceAll("\\", "/");
  return platform === "darwin" ? path.normalize("NFC") : path;
}

/** A path from a shell command as the system reads it. Git's shell calls `C:\` `/c/`. */
export function fromShellPath(path: string, platform = PLATFORM): string {
  return platform === "win32" ? path.replace(/^\/([a-z])(?:\/|$)/i, "$1:/") : path;
}

/** A file's text without a byte order mark. Undefined if the path leads to no ordinary file. */
export function textIn(path: string): string | undefined {
  try {
    // Reading a named pipe would block for ever.
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    return isFile ? new TextDecoder().decode(readFileSync(path)) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** The path with its links followed, or as it is if it leads nowhere. */
export function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}

export function mayWrite(path: string): boolean {
  return succeeds(() => accessSync(path, constants.W_OK));
}

/** The names in a folder, sorted. None if it cannot be listed. */
export function namesIn(dir: string): string[] {
  return attempt(() => readdirSync(dir).sort()) ?? [];
}

/**
 * Opens a file to add to its end; a new one is for its owner alone. It neither follows a link nor
 * blocks on a named pipe.
 */
export function openToAppend(path: string, platform = PLATFORM): number {
  const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_WRONLY } = constants;
  const flags = O_WRONLY | O_APPEND | O_CREAT;
  if (platform !== "win32") return openSync(path, flags | O_NOFOLLOW | O_NONBLOCK, 0o600);
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error("not a file");
  return openSync(path, flags);
}

/** Renames over a file. Windows refuses that while a reader or a virus scanner has it open. */
export function renameOver(
  from: string,
  to: string,
  platform = PLATFORM,
  rename: (from: string, to: string) => void = renameSync,
): void {
  for (let tries = 1; ; tries++) {
    try {
      rename(from, to);
      return;
    } catch (error) {
      const isHeld = /^E(PERM|ACCES|BUSY)$/.test(`${(error as NodeJS.ErrnoException).code}`);
      if (platform !== "win32" || !isHeld || tries === RENAME_TRIES) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/** Windows takes these for devices, with any extension. */
export function isDeviceName(name: string): boolean {
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);
}

/** Those of `paths` that are one file with another of `all` on a disk that ignores case or accents' form. */
export function clashing(paths: readonly string[], all: readonly string[]): string[] {
  const fold = (path: string): string => path.normalize().toLowerCase();
  const counts = new Map<string, number>();
  for (const name of all.map(fold)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return paths.filter((path) => (counts.get(fold(path)) ?? 0) > 1);
}

/** When it last changed. Another project's install adds a name to a file that pnpm has linked. */
export function changedAt(stat: Stats): number {
  return stat.isFile() && stat.nlink > 1 ? stat.mtimeMs : Math.max(stat.mtimeMs, stat.ctimeMs);
}
