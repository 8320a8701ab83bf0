// What a native tool read that judges each file by itself, and the configs that it went by.
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { textIn } from "../../system/files.js";
import { allFoldersUp, isInside } from "../../system/paths.js";
import { parseJson, recordOf } from "../../util/json.js";
import { stringsIn } from "../../util/toml.js";
import type { InputLister } from "../tool.js";

const SCRIPT = /\.[cm]?[jt]sx?$/;

type Call = Parameters<InputLister>[0];

/**
 * More than it took, since it is not asked. A source that git ignores and that it came upon could only
 * have made it fail, and an ignored setting keeps a pass from counting for a push anyway. Throws if
 * its arguments lead out of sight. `types` matches the files that it may take in a folder.
 */
export async function judgedFiles(
  args: readonly string[],
  call: Call,
  types = /./,
): Promise<string[]> {
  const { cwd, root, files } = call;
  const content = await call.content();
  const words = args.filter((it) => !/^[-!]/.test(it));
  // A word after an option may be its value.
  const hasOperand = args.some(
    (it, at) => words.includes(it) && !/^-[^=]*$/.test(args[at - 1] ?? ""),
  );
  const values = args.flatMap((it) => /^-[^=]+=(.+)/s.exec(it)?.[1] ?? []);
  const named = [...words, ...(hasOperand ? [] : ["."])].flatMap((word) => {
    const top = resolve(cwd, picomatch.scan(word).base);
    if (!isInside(root, top)) throw new Error(`${word} is outside the project`);
    const isBelow = (path: string): boolean => path === top || path.startsWith(top + sep);
    const own = content.filter((it) => isBelow(it) && types.test(it));
    // With nothing to judge it fails.
    return own.some((it) => SCRIPT.test(it)) ? own : [top, ...files.filter(isBelow)];
  });
  const isLinkToFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  const entries = new Set(files);
  if (named.some((it) => entries.has(it) && isLinkToFolder(it)))
    throw new Error("a link is in the way");
  return [...named, ...values.map((it) => resolve(cwd, it))];
}

/**
 * Each config of these names in the project or above it, the `given` ones, and all that they extend.
 * One that is no JSON has no fields.
 */
export async function configsOf(
  names: readonly string[],
  given: string | undefined,
  { cwd, content }: Call,
): Promise<Map<string, Record<string, unknown>>> {
  const paths = new Set([
    ...(given ? [resolve(cwd, given)] : []),
    ...(await content()).filter((it) => names.includes(basename(it))),
    ...allFoldersUp(cwd).flatMap((it) => names.map((name) => join(it, name)).filter(existsSync)),
  ]);
  const configs = new Map<string, Record<string, unknown>>();
  for (const path of paths) {
    const config = /\.jsonc?$/.test(path) ? recordOf(parseJson(`${textIn(path)}`, path)) : {};
    configs.set(path, config);
    // Biome's `//` stands for the topmost config.
    for (const name of stringsIn(config.extends).filter((it) => it !== "//")) {
      const near = resolve(dirname(path), name);
      paths.add(existsSync(near) ? near : createRequire(path).resolve(name));
    }
  }
  return configs;
}
