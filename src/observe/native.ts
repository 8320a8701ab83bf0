// A native tool cannot be observed, but some can be asked afterwards what they read.
import { execFile } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findRepository } from "../git/repository.js";
import { ignoredEntries, locallyExcluded } from "../git/untracked.js";
import type { Event } from "../probe/events.js";
import { allFoldersUp, isInside } from "../system/paths.js";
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

export interface NativeRun {
  looks: [Access, string][];
  /** Absent if it only reads. */
  writes?: Write[];
}

type Write = Extract<Event, { is: "write" }>;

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

/** The files in those folders that were written since then, each by its own time, and the way to them. */
function writesIn(outputs: readonly string[], files: readonly string[], since: number): Write[] {
  const isOutput = (path: string): boolean => outputs.some((it) => isInside(it, path));
  return files.filter(isOutput).flatMap((file) => {
    const at = attempt(() => lstatSync(file).mtimeMs) ?? 0;
    const paths = at < since ? [] : allFoldersUp(file).filter(isOutput);
    return paths.map((path): Write => {
      const existed = (attempt(() => lstatSync(path).birthtimeMs) ?? 0) < since;
      return { is: "write", path, at, existed, folder: path !== file };
    });
  });
}

type Tree = ReturnType<typeof walk> & { content(): Promise<string[]> };

async function treeOf(places: Places): Promise<Tree> {
  const repo = await findRepository(places.root).catch(() => undefined);
  if (repo && (await locallyExcluded(repo)).length > 0)
    throw new Error("a local rule hides a file");
  const { folders, files } = walk(places);
  let listed: Promise<string[]> | undefined;
  return { folders, files, content: () => (listed ??= contentAmong(files, places.root)) };
}

/** For the calls of one run. Each answer is undefined if the tool cannot tell. */
export function nativeInputs(
  env: NodeJS.ProcessEnv,
  places: Places,
): (call: NativeCall, began: number) => Promise<NativeRun | undefined> {
  let tree: Promise<Tree> | undefined;
  async function inputsOf(
    { tool, file, script, args, cwd }: NativeCall,
    began: number,
  ): Promise<NativeRun | undefined> {
    tree ??= treeOf(places);
    const { folders, files, content } = await tree;
    const ask = async (others: string[]): Promise<string[]> => {
      const words = [...(script ? [script] : []), ...others];
      const { stdout } = await promisify(execFile)(file, words, { cwd, env, ...LIMITS });
      return stdout.split(/\r?\n/).filter(Boolean);
    };
    const list = await tool.inputs?.();
    const inputs = await list?.({ args, cwd, env, root: places.root, files, content, ask });
    if (!inputs) return undefined;
    const as = (access: Access, paths: string[] = []): [Access, string][] =>
      paths.map((path) => [access, path]);
    const looks = [
      ...as("search", folders),
      ...as("read", inputs.read),
      ...as("stat", inputs.stat),
      ...as("resolve", inputs.resolve),
    ];
    const { outputs = [] } = inputs;
    return { looks, ...(outputs.length > 0 && { writes: writesIn(outputs, files, began) }) };
  }
  return (call, began) => inputsOf(call, began).catch(() => undefined);
}
