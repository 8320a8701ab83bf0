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
): (call: NativeCall) => Promise<[Access, string][] | undefined> {
  let tree: Promise<Tree> | undefined;
  async function inputsOf({
    tool,
    file,
    script,
    args,
    cwd,
  }: NativeCall): Promise<[Access, string][] | undefined> {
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
    return [
      ...as("search", folders),
      ...as("read", inputs.read),
      ...as("stat", inputs.stat),
      ...as("resolve", inputs.resolve),
    ];
  }
  return (call) => inputsOf(call).catch(() => undefined);
}
