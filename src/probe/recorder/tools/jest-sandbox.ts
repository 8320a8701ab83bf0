// A process of Jest's runs one file after another. Each reads its modules anew, but the process
// keeps what its transformers, its resolver and Node's own `require` have read.
import Module from "node:module";
import { isAbsolute, resolve, sep } from "node:path";
import { around, before, type Foreign, guard, onModule } from "../intercept.js";
import {
  blind,
  currentWork,
  divert,
  during,
  ignore,
  type Look,
  note,
  realPath,
  workFor,
} from "../log.js";
import { coverAddon, noteImport } from "../modules.js";
import { watchedVariables } from "../variables.js";
import { watchCache } from "./jest-cache.js";
import { throughout } from "./runner.js";
import { watchTsJest } from "./ts-jest.js";

const resolvers = new Set<Foreign>();
const caches = new Set<string>();
/** The modules that are being transformed, each read already by the file that loads it. */
const transforming: string[] = [];

export const isTransforming = (_: Look, path: string): boolean => transforming.includes(path);

export function ignoreCache(folder: string): void {
  if (caches.has(folder)) return;
  caches.add(folder);
  ignore((path) => (path + sep).startsWith(folder + sep));
}

export function beginFile(path: string, config: Foreign): void {
  ignoreCache(config.cacheDirectory);
  workFor({ file: realPath(path) });
  // So that each file is seen to resolve the project's imports.
  for (const { _moduleIDCache: ids, _moduleNameCache: names } of resolvers)
    for (const cache of [ids, names])
      for (const key of cache.keys()) if (!key.includes("node_modules")) cache.delete(key);
}

/** Until the returned function is called, all counts for every file. */
function share(): () => void {
  const outer = currentWork();
  if (!outer.file) return () => {};
  workFor({});
  return () => workFor(outer);
}

/** Version 29 remembers what it has tried, and in version 30 the resolver is native. */
function noteCandidates(name: string, options: Foreign): void {
  const { basedir, extensions = [], moduleDirectory = [], paths = [] } = options;
  const folders: string[] = [];
  if (name.startsWith(".") || isAbsolute(name)) folders.push(basedir);
  else if (!basedir.includes("node_modules")) {
    folders.push(...paths);
    for (let at = basedir; at !== resolve(at, ".."); at = resolve(at, ".."))
      folders.push(...moduleDirectory.map((it: string) => resolve(at, it)));
  }
  const compound = extensions.filter((it: string) => it.lastIndexOf(".") > 0);
  for (const folder of folders)
    for (const end of ["", ...compound]) noteImport(resolve(folder, name) + end);
}

function watchResolver({ default: Resolver }: Foreign): void {
  for (const name of ["getModuleID", "getModuleIDAsync", "resolveModuleFromDirIfExists"])
    before(Resolver.prototype, name, (_, resolver) => resolvers.add(resolver));
  for (const method of ["findNodeModule", "findNodeModuleAsync"])
    before(Resolver, method, ([name, options]) => {
      if (options.resolver) during({}, () => blind("its Jest has a resolver of its own"));
      noteCandidates(name, options);
    });
}

function watchTransformer(transformer: Foreign): void {
  const prototype = Object.getPrototypeOf(transformer);
  watchCache(prototype);
  const begin = ([path]: Foreign[]): (() => void) => {
    if (!currentWork().file) return () => {};
    note("read", path);
    if (/[\\/]unrs-resolver[\\/]/.test(path)) blind("it loads unrs-resolver");
    transforming.push(path);
    const end = share();
    return () => {
      transforming.splice(transforming.indexOf(path), 1);
      end();
    };
  };
  for (const name of ["transform", "transformJson"])
    around(prototype, name, (call, args) => {
      const end = begin(args);
      try {
        return call();
      } finally {
        end();
      }
    });
  // A test may go on meanwhile, and what it then reads counts for every file.
  throughout(prototype, "transformAsync", begin);
  throughout(prototype, "requireAndTranspileModule", share);
}

/** A copy of a module's exports that can be changed. */
const opened = (exports: Foreign): Foreign =>
  Object.defineProperty({ ...exports }, "__esModule", { value: true });

export function watchSandboxes(): void {
  coverAddon(/[\\/]@unrs[\\/]resolver-binding-|[\\/]@parcel[\\/]watcher/);
  divert(isTransforming);
  around(Module, "_load", (call) => (currentWork().file ? during({}, call) : call()));
  onModule(/\/jest-resolve\/build\/index\.js$/, watchResolver);
  onModule(/\/@jest\/transform\/build\/index\.js$/, (exports) => {
    const copy = opened(exports);
    let isWatched = false;
    around(copy, "createScriptTransformer", async (call) => {
      const end = share();
      const transformer = await call().finally(end);
      if (!isWatched) guard(() => watchTransformer(transformer));
      isWatched = true;
      return transformer;
    });
    return copy;
  });
  onModule(/\/jest-util\/build\/index\.js$/, (exports) => {
    const copy = opened(exports);
    around(copy, "installCommonGlobals", (call, [sandbox]) => {
      const result = call();
      // No accessor, which `jest.replaceProperty` would refuse.
      guard(() => (sandbox.process.env = watchedVariables(sandbox.process.env)));
      return result;
    });
    return copy;
  });
  onModule(/\/ts-jest\/dist\/legacy\/ts-jest-transformer\.js$/, watchTsJest);
}
