import { posix } from "node:path";

const COMMENT_OR_TEXT =
  /(?<![:\\])\/\/.*|(?<![\w/.*])\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`/g;
const QUOTES_CODE = /\b(?:from|import|require|Worker|fork)\s*\(?\s*\\?["'`]\./;
/** These are gone before the program runs. */
const TYPE_IMPORT = /\b(?:import|export)\s+type\s+(?:\{[^}]*\}|[\w$]+|\*(?: as \w+)?)\s*from\b/g;
const LATE_IMPORT = /\bimport\s*\(/g;
const SCRIPT_IMPORT = /\b(?:from|import|require)\s*\(?\s*(["'`])(\.\.?(?:\/[^"'`\n]*)?)\1/g;
const WORKER = /\b(?:Worker|fork)\(\s*(?:new URL\(|[\w.]+\(\s*[\w.]+,)?\s*(["'`])([^"'`\n]+)\1/g;
const PAGE_SCRIPT = /<script\b[^>]{0,200}\bsrc=(["'])([^"'\n]+)\1/g;
const RUBY_IMPORT = /^\s*require_relative\s*\(?\s*(["'])([^"'\n]+)\1/gm;
const SOURCED = /(?:^|[;&|]|\bthen)[ \t]*(?:source|\.)[ \t]+([^\n;&|#]+)/gm;
const EXTENSIONS = ["js", "mjs", "cjs", "ts", "mts", "cts", "json", "rb"];

/** A script without its comments, and without the texts that only show an import. */
export function codeOf(source: string): string {
  return source.replace(COMMENT_OR_TEXT, (it) =>
    it.startsWith("/") ? "" : QUOTES_CODE.test(it) ? '""' : it,
  );
}

export interface Import {
  path: string;
  /** Only by `import()`, as a menu of examples does, so perhaps never. */
  late: boolean;
}

/** The files among `known` that a source imports, sources or starts as its worker. */
export function importsOf(path: string, source: string, known: ReadonlySet<string>): Import[] {
  const code = codeOf(source).replace(TYPE_IMPORT, "");
  const early = namedIn(path, source, code.replace(LATE_IMPORT, "("), known);
  return namedIn(path, source, code, known).map((it) => ({ path: it, late: !early.includes(it) }));
}

function namedIn(path: string, source: string, code: string, known: ReadonlySet<string>): string[] {
  const folder = posix.dirname(path);
  const modules = [SCRIPT_IMPORT, WORKER, PAGE_SCRIPT, RUBY_IMPORT]
    .flatMap((pattern) => [...code.matchAll(pattern)])
    .map(([, , name = ""]) => spellings(posix.join(folder, name)));
  const scripts = [...source.replace(/^\s*#.*/gm, "").matchAll(SOURCED)].map(([, word = ""]) => {
    // What follows the last expansion, as in "$(dirname "$0")/lib.sh".
    const name = word.replace(/["']/g, "").replace(/^.*(\$\w+|[)}`])\//, "");
    return [folder, "."].map((base) => posix.join(base, name.trim()));
  });
  return [...modules, ...scripts]
    .flatMap((candidates) => candidates.find((candidate) => known.has(candidate)) ?? [])
    .filter((found) => found !== path);
}

function spellings(path: string): string[] {
  return [
    path,
    // TypeScript imports a file by the name of its output.
    path.replace(/\.([cm]?)js$/, ".$1ts"),
    ...EXTENSIONS.map((extension) => `${path}.${extension}`),
    ...EXTENSIONS.map((extension) => posix.join(path, `index.${extension}`)),
  ];
}
