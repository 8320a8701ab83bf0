import { posix } from "node:path";
import { anyOf, DOC_EXTENSIONS, DOC_FOLDERS, DOC_NAMES, isTest } from "../vocabulary.js";
import { EVERYTHING, type Mention, mentionsIn, simplify, tails } from "./words.js";

const LISTS =
  /(read_?dir|listdir|scandir|iterdir|opendir|include_dir|walk|glob(?!al)|copytree|cpsync|require\.context)\w*!?(\.\w+|::new)?\(|go:embed|ls-files/;

/** Tools that find Markdown without being told where it is. */
const RUNS_MARKDOWN =
  /@eslint\/markdown|eslint-plugin-(markdown|mdx)|@antfu\/eslint-config|--markdown-docs|--codeblocks|deno test.* --doc\b|mdbook test/;

/** What git looks for: every line in which `CodeReader` could find something. */
export const TELLING_LINES = [
  `[.,{(|"']${anyOf(DOC_EXTENSIONS)}([^a-z0-9_]|$)`,
  `(^|[^a-z0-9_])${anyOf([...DOC_FOLDERS, ...DOC_NAMES])}([^a-z0-9_]|$)`,
  "read_?dir|listdir|scandir|iterdir|opendir|include_dir|walk|glob([^a]|$)|copytree|cpsync",
  "require\\.context|go:embed|ls-files|markdown|mdx|antfu|--codeblocks|mdbook",
].join("|");

const SLASH_COMMENTS =
  /\.([cm]?[jt]sx?|jsonc|json5|go|rs|java|kts?|scala|swift|c|cc|cpp|h|hpp|cs|php|dart|zig|gradle|vue|svelte|s?css)$/;
const HASH_COMMENTS =
  /\.(pyi?|rb|sh|bash|zsh|ya?ml|toml|ini|cfg|mk|cmake|pl|exs?|ps1|nix|bazel|bzl)$|(^|\/)([^./]+|cmakelists\.txt)$/;
const SCRIPT =
  /\.(sh|bash|zsh|fish|ps1|bat|cmd|mk|cmake|ini|cfg|ya?ml)$|(^|\/)([^./]+|cmakelists\.txt|dockerfile\.\w+)$/;
/** A comment that a compiler obeys, or whose example runs as a test. */
const DIRECTIVE = /^\/\/go:|<reference|include_(str|bytes)!|(read\w*|open)\(|^#\s*include/;

const EXCLUSION =
  /[\w-]*(?:ignore|exclude|omit)[\w-]*["']?\s*(?:[:=]|\()\s*\[[^\]]{0,4000}\]|--(?:ignore|exclude)[\w-]*[= ]\S+|(?<=["'\s])![\w.*]*[/.*][^\s"',]*/g;
const ONLY_EXTENSION = /^\*?\.\w+$/;
const EXTENSION_TEST = new RegExp(`(?:ext|suffix).{0,40}["']${anyOf(DOC_EXTENSIONS)}["']`);
const MOST_MENTIONS = 20_000;

/** Takes out what a tool is told not to read. */
export function withoutExclusions(text: string): string {
  return text.replace(EXCLUSION, " ");
}

/** Gathers the mentions in one file from its lines, of which it needs only the telling ones. */
export class CodeReader {
  private readonly path: string;
  private readonly script: boolean;
  private readonly test: boolean;
  private readonly comment: RegExp | undefined;
  private readonly found = new Set<Mention>();
  /** Extensions that the file tests for or appends, such as `.md`. */
  private readonly extensions = new Set<string>();
  private listsKnownFolder = false;
  private listsUnknownFolder = false;

  constructor(path: string, script?: boolean) {
    this.path = path.toLowerCase();
    this.script = script ?? SCRIPT.test(this.path);
    this.test = isTest(this.path);
    if (SLASH_COMMENTS.test(this.path)) this.comment = /(?<=^|\s)\/\/|^\/\*(?!.*\*\/.)|^\*(\s|$)/;
    else if (HASH_COMMENTS.test(this.path)) this.comment = /(?<=^|\s)#/;
  }

  add(original: string): this {
    if (this.found.size > MOST_MENTIONS || original.includes("\0")) return this;
    const line = withoutExclusions(this.withoutComment(original.normalize().toLowerCase().trim()));
    const embeds = line.startsWith("//go:");
    for (const mention of mentionsIn(line, this.script || embeds)) {
      // A written-out `*.md` is a glob. Any other bare extension may be about other files.
      if (ONLY_EXTENSION.test(mention) && !/\*\\?\./.test(line)) {
        this.extensions.add(mention.replace("*", ""));
      } else this.found.add(mention);
    }
    const tested = EXTENSION_TEST.exec(line);
    if (tested) this.extensions.add(`.${tested[1]}`);
    if (RUNS_MARKDOWN.test(line)) this.found.add("*.md").add("*.mdx");
    if (LISTS.test(line) && !/^(import|from|use) /.test(line)) this.addListing(line, embeds);
    if (/\.\w/.test(line) && /(read(?!me|dir)\w*|open)\(/.test(line)) this.addComputed(line);
    return this;
  }

  mentions(): Mention[] {
    if (this.found.size > MOST_MENTIONS) return [EVERYTHING];
    const roams = this.listsUnknownFolder || ((this.test || this.script) && !this.listsKnownFolder);
    // A bare extension is also the last word of a name such as "notes (old).md".
    const globs = [...this.extensions].map((extension) => (roams ? `*${extension}` : extension));
    return [...new Set([...this.found, ...globs])];
  }

  private withoutComment(line: string): string {
    const at = this.comment ? line.search(this.comment) : -1;
    if (at < 0 || DIRECTIVE.test(line.slice(at))) return line;
    const code = line.slice(0, at);
    const insideString = /["'`]/.test(code.replace(/"[^"\\]*"|'[^'\\]*'|`[^`\\]*`/g, ""));
    return insideString || line.length > 1000 ? line : code;
  }

  /** A file that is read under a computed name, with no folder in sight, could be any. */
  private addComputed(line: string): void {
    const mentions = mentionsIn(line, false);
    if (
      !mentions.every((mention) => ONLY_EXTENSION.test(mention)) ||
      /doc|fixture|te?mp/.test(line)
    ) {
      return;
    }
    for (const mention of mentions) if (mention.startsWith("*")) this.found.add(mention);
  }

  /** A listed folder is read whole, with any README in it, whatever the folder is called. */
  private addListing(line: string, embeds: boolean): void {
    const here = posix.dirname(this.path);
    if (embeds) {
      for (const word of line
        .split(/[\s"`]+|all:/)
        .slice(1)
        .filter(Boolean)) {
        this.found.add(posix.join("/", here, word));
      }
      return;
    }
    const quoted = [...simplify(line).matchAll(/["'`]([\w.*/@-]{1,200})["'`]/g)];
    const literals = quoted.map(([, text = ""]) => text).filter((text) => !/^utf-?8$/.test(text));
    const named = literals.filter((text) => /^[./]*(\*\/)?\w/.test(text) && !/^\.\w+$/.test(text));
    const folders = named.filter((text) => text !== "ls-files" && !DOC_EXTENSIONS.includes(text));
    for (const folder of folders) for (const tail of tails(folder)) this.found.add(tail);
    if (folders.length > 0 || /doc|fixture|te?mp/.test(line)) {
      this.listsKnownFolder = true;
      return;
    }
    this.listsUnknownFolder = true;
    const step = literals.find((text) => /^[./]+$/.test(text));
    if (/__dirname|__file__|import\.meta\.(url|dirname)/.test(line)) {
      const folder = posix.join("/", here, step ?? "").replace(/\/$/, "");
      if (literals.every((text) => text === step)) this.found.add(folder || EVERYTHING);
    } else if (this.test && (step || /ls-files|cwd\(\)|["'`]\*\*(\/\*)?["'`]/.test(line))) {
      this.found.add(EVERYTHING);
    }
  }
}
