// A native tool cannot be observed, but some can be asked afterwards what they read.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findRepository } from "../git/repository.js";
import { ignoredEntries, locallyExcluded } from "../git/untracked.js";
import type { Tool } from "../tools/tool.js";
import { attempt } from "../util/errors.js";
import type { Places } from "./places.js";
import { INERT } from "./stale.js";
import type { Access } from "./trace.js";

export interface NativeCall {
  tool: Tool;
  /** Its program. */
  file: string;
  /** What that runs, if it is Node. */
  script?: string | undefined;
  args: string[];
  cwd: string;
}

const MOST_ENTRIES = 100_000;
const LIMITS = { timeout: 60_000, maxBuffer: 64 << 20, killSignal: "SIGKILL" } as const;

/** The project's folders and files, ignored ones too. */
function walk(places: Places): { folders: string[]; files: string[] } {
  const [folders, files]: [string[], string[]] = [[places.root], []];
  for (const folder of folders) {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (places.ownerOf(path) === "project") folders.push(path);
    }
    if (folders.length + files.length > MOST_ENTRIES) throw new Error("too many files");
  }
  return { folders, files };
}

async function contentAmong(files: readonly string[], root: string): Promise<string[]> {
  const ignored = new Set((await ignoredEntries(root)).map((it) => join(root, it)));
  const isIgnored = (path: string): boolean =>
    path !== root && (ignored.has(path) || isIgnored(dirname(path)));
  return files.filter((it) => !INERT.test(it) && !isIgnored(it));
}

/** Undefined if the tool cannot tell. */
export async function inputsOf(
  { tool, file, script, args, cwd }: NativeCall,
  env: NodeJS.ProcessEnv,
  places: Places,
): Promise<[Access, string][] | undefined> {
  try {
    const repo = await findRepository(places.root).catch(() => undefined);
    if (repo && (await locallyExcluded(repo)).length > 0) return undefined;
    const { folders, files } = walk(places);
    const ask = async (others: string[]): Promise<string[]> => {
      const { stdout } = await promisify(execFile)(file, [...(script ? [script] : []), ...others], {
        cwd,
        env,
        ...LIMITS,
      });
      return stdout.split(/\r?\n/).filter(Boolean);
    };
    let listed: Promise<string[]> | undefined;
    const content = (): Promise<string[]> => (listed ??= contentAmong(files, places.root));
    const inputs = await (await tool.inputs?.())?.({
      args,
      cwd,
      env,
      root: places.root,
      files,
      content,
      ask,
    });
    if (!inputs) return undefined;
    const as = (access: Access, paths: string[]): [Access, string][] =>
      paths.map((path) => [access, path]);
    return [
      ...as("search", folders),
      ...as("read", inputs.read),
      ...as("resolve", inputs.resolve ?? []),
    ];
  } catch {
    return undefined;
  }
}
