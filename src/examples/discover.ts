// Finds the examples. It only reads.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch";
import type { ExamplesConfig } from "../config/schema.js";
import { openFiles } from "../git/files.js";
import { globMatcher, type Matcher } from "../glob.js";
import { reachable } from "../reachable.js";
import { attempt } from "../store/store.js";
import { codeOf, type Import, importsOf } from "./imports.js";
import type { Site } from "./site.js";
import { type Tag, tagger } from "./tags.js";

export interface Example {
  /** From the config's folder. */
  path: string;
  tags: Tag[];
  /** What follows `#!` on its first line. */
  shebang: string | undefined;
  /** Python that imports from its own package, which works only when it is run as a module. */
  inPackage: boolean;
}

export interface Discovery {
  examples: Example[];
  /** Programs that are no entry points. */
  leftOut: { path: string; reason: string }[];
}

/** Rules see this much of a source. */
const SOURCE_BYTES = 2 ** 20;

const PROGRAM = /\.([cm]?[jt]s|py|sh|bash|zsh)$/;
/** Not run by default, but what they import is no entry point. */
const IMPORTER = /\.([jt]sx|vue|svelte|astro|html)$/;
const INSTALLED = /(^|\/)(node_modules|__pycache__|\.?venv|site-packages)\//;
const PYTHON_GUARD =
  /^[ \t]*if\b.*(__name__\s*(==|in)\s*[([]?["']__main__["']|["']__main__["']\s*==\s*__name__)/m;
const OTHER_GUARD =
  /require\.main\s*===?\s*module|import\.meta\.main\b|process\.argv\[1\]|BASH_SOURCE\S* +==? +\S*\$\{?0|__FILE__\s*==/;

const EXPORTS = /\bexports?\b/;
/** Begins in the first column, and is neither a type nor the end of one. */
const RUNTIME_LINE =
  /^(?!(?:export\s+)?(?:type|interface|declare)\s|import\s+(?:type\s|\{)|[\s})\]>|&])./m;

const A_TEST = "a test";
const BY_NAME: [RegExp, string][] = [
  [/\.d\.[cm]?ts$/, "type declarations"],
  [/(^|\/)__init__\.py$/, "a package's own module"],
  [/(^|\/)(tests?|__tests__)\/|\.(test|spec)\.\w+$|(^|\/)test_[^/]*\.py$|_test\.(py|go)$/, A_TEST],
  [
    /\.(config|conf)\.[cm]?[jt]s$|(^|\/)(\.[^/]*rc\.\w+|(setup|conftest|noxfile)\.py|gulpfile\.\w+|gradlew|mvnw)$/,
    "a tool's own file",
  ],
];

/** A path as it is spelt stands for itself, whatever a glob would make of its brackets. */
export function pathMatcher(globs: readonly string[]): Matcher {
  const matches = globMatcher(globs);
  return (path) => globs.includes(path) || matches(path);
}

export function exampleGlobs({ paths }: ExamplesConfig): string[] {
  return paths ?? ["examples/**"];
}

/**
 * The config's command for a file. A key with a slash is a glob, and comes before the extensions,
 * which may lack the dot. Among the same kind the longest key wins.
 */
export function runnerFor({ runners = {} }: ExamplesConfig, path: string): string | undefined {
  const keys = Object.keys(runners).sort((a, b) => b.length - a.length);
  const key =
    keys.find((glob) => glob.includes("/") && pathMatcher([glob])(path)) ??
    keys.find((extension) => path.endsWith(extension.replace(/^\*?\.?/, ".")));
  return key === undefined ? undefined : runners[key];
}

export async function discover({ repo, folder, dir, rules }: Site): Promise<Discovery> {
  const globs = exampleGlobs(rules);
  const inScope = pathMatcher(globs);
  const listed = await openFiles(repo.root, undefined, folder).list();
  const known = new Set(listed.filter((path) => inScope(path) && !INSTALLED.test(path)).sort());
  const bases = globs.map((glob) => posix.join(picomatch.scan(glob).base, "/"));
  // A glob says how examples are run, and makes none of a README that it matches.
  const extensions = Object.fromEntries(
    Object.entries(rules.runners ?? {}).filter(([key]) => !key.includes("/")),
  );
  const tagsOf = tagger(rules);
  const buffer = Buffer.allocUnsafe(SOURCE_BYTES);
  const importers = new Map<string, Import[]>();
  const exporters = new Set<string>();
  const programs: { example: Example; reason: string | undefined; sure: boolean }[] = [];

  for (const path of known) {
    const runnable = PROGRAM.test(path) || runnerFor({ runners: extensions }, path) !== undefined;
    const bare = posix.extname(path) === "";
    if (!(runnable || bare || IMPORTER.test(path))) continue;
    const source = readSource(join(dir, path), buffer);
    if (source === undefined) continue;
    const shebang = /^#![ \t]*(\S.*)/.exec(source)?.[1]?.trim();
    // A folder that the config's glob spells out, such as test/examples, says nothing of a file.
    const below = path.slice(bases.find((base) => path.startsWith(base))?.length);
    const byName = reasonByName(below, source);
    for (const { path: imported, late } of byName ? [] : importsOf(path, source, known)) {
      const list = importers.get(imported) ?? [];
      list.push({ path, late });
      importers.set(imported, list);
    }
    if (EXPORTS.test(codeOf(source))) exporters.add(path);
    if (!(runnable || (bare && shebang))) continue;
    const isPython = path.endsWith(".py");
    const guarded = isPython
      ? PYTHON_GUARD.test(source) || posix.basename(path) === "__main__.py"
      : OTHER_GUARD.test(source);
    const named = globs.includes(path);
    const reason = byName ?? (isPython && !guarded ? "no main guard" : undefined);
    const inPackage = isPython && importsOwnPackage(path, source);
    const example = { path, tags: tagsOf(path, source), shebang, inPackage };
    programs.push({ example, reason: named ? undefined : reason, sure: named || guarded });
  }

  // A file that exports nothing is no library: whoever loads it late starts it as a program.
  const usersOf = (path: string): string[] =>
    (importers.get(path) ?? [])
      .filter(({ late }) => !late || exporters.has(path))
      .map((it) => it.path);
  const found: Discovery = { examples: [], leftOut: [] };
  for (const { example, reason, sure } of programs) {
    const why = reason ?? (sure ? undefined : asHelper(example.path, usersOf));
    if (why) found.leftOut.push({ path: example.path, reason: why });
    else found.examples.push(example);
  }
  return found;
}

function importsOwnPackage(path: string, source: string): boolean {
  const imports = [...source.matchAll(/^[ \t]*(?:from|import)[ \t]+(\.|\w+)/gm)];
  return imports.some(([, top]) => top === "." || path.startsWith(`${top}/`));
}

function hasOnlyTypes(path: string, source: string): boolean {
  if (!/\.[cm]?ts$/.test(path)) return false;
  const code = codeOf(source);
  return (
    /^export\s+(type|interface)\s/m.test(code) &&
    !RUNTIME_LINE.test(code) &&
    !/;[ \t]*[\w.]+\(/.test(code)
  );
}

function reasonByName(path: string, source: string): string | undefined {
  if (hasOnlyTypes(path, source)) return "type declarations";
  const reason = BY_NAME.find(([pattern]) => pattern.test(path))?.[1];
  // A smoke_test.py that runs by itself, with no test runner, is an entry point like any other.
  const standsAlone = PYTHON_GUARD.test(source) && !/\b(unittest|pytest)\b/.test(source);
  return reason === A_TEST && standsAlone ? undefined : reason;
}

type UsersOf = (path: string) => string[];

function asHelper(path: string, usersOf: UsersOf): string | undefined {
  // Of files that only import one another, none would run.
  const used = [...reachable(path, usersOf)].some((it) => !reachable(it, usersOf).has(path));
  const importer = used && usersOf(path)[0];
  if (importer) return `a helper of ${importer}`;
  return posix.basename(path).startsWith("_") ? "a helper, by its leading underscore" : undefined;
}

/** Undefined for what is no file. One that cannot be read is empty, so that it is run, and fails. */
function readSource(path: string, buffer: Buffer): string | undefined {
  // A name that is not UTF-8 has lost its bytes on the way here.
  if (!attempt(() => statSync(path).isFile())) return path.includes("\ufffd") ? "" : undefined;
  const fd = attempt(() => openSync(path, "r"));
  if (fd === undefined) return "";
  try {
    return new TextDecoder().decode(buffer.subarray(0, readSync(fd, buffer)));
  } finally {
    closeSync(fd);
  }
}
