// TypeScript's configs, which native resolvers and compilers read out of sight.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { attempt } from "../../../util/errors.js";
import type { Foreign } from "../intercept.js";
import { blind, note, projectRoot, quietly } from "../log.js";
import { noteImport } from "../modules.js";
import { textOf } from "./runner.js";

interface Tsconfig {
  folder: string;
  baseUrl?: string | undefined;
  paths?: Record<string, string[]> | undefined;
}

const tsconfigs = new Map<string, Tsconfig[]>();

/** The file, with all that it extends or refers to. */
export function followTsconfig(path: string, seen = new Set<string>()): Tsconfig[] {
  if (seen.has(path)) return [];
  seen.add(path);
  note("read", path);
  const folder = dirname(path);
  const json = parse(textOf(path).replace(/^\uFEFF/, "")) ?? {};
  const references = (json.references ?? []).map((it: Foreign) => resolve(folder, it.path));
  const others = [json.extends ?? [], references].flat().flatMap((name: string) => {
    const found = [name, `${name}.json`, `${name}/tsconfig.json`]
      .map((it) => attempt(() => quietly(() => createRequire(path).resolve(it))))
      .find((it) => it?.endsWith(".json"));
    if (!found) blind(`${path} names ${name}, which was not found`);
    return found ? followTsconfig(found, seen) : [];
  });
  const { baseUrl, paths } = json.compilerOptions ?? {};
  return [{ folder, baseUrl, paths }, ...others];
}

/** Those that may apply to a file in the folder. One that is new is a setting, and so an input anyway. */
export function noteTsconfigs(folder: string): Tsconfig[] {
  let found = tsconfigs.get(folder);
  if (found || folder.includes("node_modules")) return found ?? [];
  const path = join(folder, "tsconfig.json");
  const own = quietly(() => existsSync(path)) ? followTsconfig(path) : [];
  const isTop = folder === dirname(folder) || (own.length > 0 && folder === projectRoot());
  found = [...own, ...(isTop ? [] : noteTsconfigs(dirname(folder)))];
  tsconfigs.set(folder, found);
  return found;
}

/** Wherever `paths` and `baseUrl` could send the name, whichever of the configs applies. */
export function pathsFor(name: string, from: string): string[] {
  const all = noteTsconfigs(from);
  const bases = all.flatMap(({ folder, baseUrl }) => (baseUrl ? resolve(folder, baseUrl) : []));
  const mapped = all.flatMap(({ paths = {} }) =>
    Object.entries(paths).flatMap(([pattern, targets]) => {
      const [head = "", tail] = pattern.split("*");
      if (tail === undefined ? name !== head : !name.startsWith(head) || !name.endsWith(tail))
        return [];
      const middle = name.slice(head.length, name.length - (tail?.length ?? 0));
      return targets.map((it) => it.replace("${configDir}", ".").replace("*", () => middle));
    }),
  );
  const folders = [...bases, ...all.map(({ folder }) => folder)];
  return [
    ...bases.map((it) => resolve(it, name)),
    ...folders.flatMap((folder) => mapped.map((it) => resolve(folder, it))),
  ];
}

/** Wherever the name could have led. */
export function noteRequest(name: string, folder: string): void {
  if (name.includes("*")) blind(`it imports ${name}, which is a pattern`);
  const isPath = name.startsWith(".") || isAbsolute(name);
  for (const path of isPath ? [resolve(folder, name)] : pathsFor(name, folder)) noteImport(path);
}
