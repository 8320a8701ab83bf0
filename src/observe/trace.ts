// What one run of a check was seen to depend on.

/**
 * - `read`: a file's bytes, size or times, or a link's target. Also a try that found nothing.
 * - `stat`: only whether it is a file, a folder or absent.
 * - `list`: a folder's names.
 * - `search`: a folder in which a known tool looked for files to work on. Only a new name matters,
 *   since the tool reads what it takes.
 * - `resolve`: an import's path without its extension, found or not. Any `path.*`, `path/index.*`
 *   or `path/package.json` could change where it leads.
 */
export const ACCESSES = ["read", "stat", "list", "search", "resolve"] as const;
export type Access = (typeof ACCESSES)[number];

export interface Reads {
  /**
   * Absolute, with links resolved; each link on the way is a `read`. Without the system's files,
   * installed packages, tools' caches, and what the run itself wrote before it looked.
   */
  paths: Record<Access, Set<string>>;
  variables: Set<string>;
  /** Why it may depend on more than that, as a phrase: "it starts git". */
  blind?: string | undefined;
}

/** A test file, or a file that a formatter judges by itself. */
export interface FileTrace extends Reads {
  /** It ran to its end without a failure, in every project and call that has it. */
  passed: boolean;
  /** The command has made it, from what all files depend on. */
  isBuilt?: true;
  /** It looks among what the command builds. A build finds a new source by a search, which is no file's input. */
  usesBuild?: true;
  /** The modules whose objects it leaves changed in a process that other files share. */
  leaves?: Set<string>;
  /** What it needs to have to itself: ports of its choice, and paths that it writes and then looks at. */
  claims?: Set<string>;
}

export interface Trace {
  /** Some process ran with a recorder in it. */
  wasRecorded?: true;
  /** What every file depends on: launchers, the runner and its config, a build in the same command. */
  shared: Reads;
  /** What known tools that only read did beside the runner. No file depends on it. */
  beside: Reads;
  /** Of those tools, the calls that passed and rest on nothing that a test did, by name. */
  calls: Map<string, Reads>;
  /** The calls that ended at once because they were asked to. */
  skippedCalls: Set<string>;
  /** The files that ran, by absolute path. */
  files: Map<string, FileTrace>;
  /** The files that the runner found, and left out because it was asked to. */
  skipped: Set<string>;
  /** Why only all files together say anything: they share state, or there is a coverage threshold. */
  indivisible?: string | undefined;
  /** The file time of what it put in Jest's cache. */
  cachedAt?: number;
  /** What the files wrote, in the working tree or outside. */
  written: Set<string>;
  /** Any part of it wrote in the working tree. */
  writes?: true;
  /** What the rest of the command had made before any look at it, as it would in a fresh clone. From the root. */
  made: Set<string>;
  /** The files that were read in a `node_modules` or a `site-packages`. */
  installed: Set<string>;
}

export function addReads(to: Reads, from: Reads): void {
  for (const access of ACCESSES) for (const path of from.paths[access]) to.paths[access].add(path);
  for (const name of from.variables) to.variables.add(name);
  to.blind ??= from.blind;
}

export function noReads(blind?: string): Reads {
  const paths = Object.fromEntries(ACCESSES.map((it) => [it, new Set<string>()]));
  return { paths: paths as Reads["paths"], variables: new Set(), blind };
}
