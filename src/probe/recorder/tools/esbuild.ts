// esbuild's native program reads files only for a build, and can list those. A transform gets its
// text from Node.
import { dirname, resolve } from "node:path";
import { onChild } from "../children.js";
import { makeFolder, noteWrite } from "../files.js";
import { around, before, type Foreign, guard, loading, onModule } from "../intercept.js";
import { asOf, blind, note, now } from "../log.js";
import { followTsconfig, noteRequest, noteTsconfigs } from "./tsconfigs.js";

const LIBRARY = /\/node_modules\/esbuild\/lib\/main\.js$/;
/** A query, a fragment, or an import's attributes. */
const SUFFIX = /([?#][^/]*| with \{.*)$/s;

let listener: ((options: Foreign, sources: string[]) => void) | undefined;

/** For an adapter whose tool does more with a build's sources. */
export function onEsbuild(action: typeof listener): void {
  listener = action;
}

function noteReads(options: Foreign, inputs: Foreign, home: string): void {
  const entries = [...Object.values<Foreign>(options.entryPoints ?? {}), ...(options.inject ?? [])];
  const aliases = Object.entries<string>(options.alias ?? {});
  const noteNamed = (name: string, folder: string): void => {
    noteRequest(name, folder);
    for (const [from, to] of aliases)
      if (`${name}/`.startsWith(`${from}/`)) noteRequest(to + name.slice(from.length), home);
  };
  for (const entry of entries) noteRequest(resolve(home, entry.in ?? entry), home);
  if (options.tsconfig) followTsconfig(resolve(home, options.tsconfig));
  const stdin = options.stdin && (options.stdin.sourcefile ?? "<stdin>");
  const sources = Object.entries<Foreign>(inputs).map(([name, { imports }]) => {
    const path = resolve(home, name.replace(SUFFIX, ""));
    const folder = name === stdin ? resolve(home, options.stdin.resolveDir ?? "") : dirname(path);
    for (const it of [path, resolve(home, name)]) note("read", it);
    noteTsconfigs(folder);
    if (!path.includes("node_modules"))
      for (const { original, path: found } of imports) noteNamed(original ?? found, folder);
    return path;
  });
  listener?.(options, sources);
}

function noteWrites(outputs: Foreign, home: string): void {
  for (const name of Object.keys(outputs)) {
    makeFolder(dirname(resolve(home, name)), true);
    noteWrite(resolve(home, name));
  }
}

function watchBuilds(library: Foreign): void {
  const start = process.cwd();
  /** A plugin is handed the library once more, and a way to its resolver. */
  const watched = (plugin: Foreign): unknown => ({
    ...plugin,
    name: plugin.name,
    setup(build: Foreign) {
      build.esbuild = library;
      before(build, "resolve", ([name, from]) => noteRequest(name, from?.resolveDir ?? start));
      return plugin.setup(build);
    },
  });
  const watch = (call: () => Foreign, args: Foreign[]): unknown => {
    const [given] = args;
    const began = now();
    let options = given;
    guard(() => {
      options = { ...given, metafile: true };
      if (given.plugins) options.plugins = given.plugins.map(watched);
      args[0] = options;
    });
    const hasBuilt = (result: Foreign): unknown => {
      guard(() => {
        const home = options.absWorkingDir ?? start;
        asOf(began, () => noteReads(options, result.metafile.inputs, home));
        if (options.write !== false) noteWrites(result.metafile.outputs, home);
      });
      return given.metafile ? result : { ...result, metafile: undefined };
    };
    const hasFailed = (error: unknown): never => {
      blind("a build of esbuild's fails");
      throw error;
    };
    try {
      const result = call();
      return result?.then ? result.then(hasBuilt, hasFailed) : hasBuilt(result);
    } catch (error) {
      return hasFailed(error);
    }
  };
  for (const name of ["build", "buildSync"]) around(library, name, watch);
  if (library.context) before(library, "context", () => blind("it keeps a context of esbuild's"));
}

export function adaptEsbuild(): void {
  let isLoaded = false;
  onModule(LIBRARY, (library) => {
    isLoaded = true;
    const copy = Object.defineProperty({ ...library }, "__esModule", { value: true });
    watchBuilds(copy);
    return Object.assign(copy, copy.default && { default: copy });
  });
  onChild((child) => {
    const [program = "", option = ""] = child.argv;
    // Its own thread starts the program while the library loads.
    const isKnown = isLoaded || loading.some((it) => LIBRARY.test(it));
    if (isKnown && /esbuild(\.exe)?$/.test(program) && option.startsWith("--service="))
      child.isCovered = true;
  });
}
