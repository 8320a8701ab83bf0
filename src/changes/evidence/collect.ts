import { dirname, relative, resolve, sep } from "node:path";
import type { Files } from "../../git/files.js";
import { grep } from "../../git/grep.js";
import { reachOf } from "../../git/reach.js";
import { anyOf, DOC_FOLDERS, DOC_NAMES, isTest, MARKUP, MEDIA } from "../vocabulary.js";
import { BUILD_FILES, type Evidence, readBuildFile } from "./build-files.js";
import { CodeReader, TELLING_LINES } from "./code.js";
import { DOCS_TOOLS, readCommand } from "./commands.js";
import { EVERYTHING, type Mention } from "./words.js";

/** Files that cannot read another. Git does not open them. */
const PASSIVE = [
  ...[...MARKUP, ...MEDIA, "ico", "woff", "woff2", "ttf", "zip", "gz", "tgz", "jar", "wasm"].map(
    (extension) => `*.${extension}`,
  ),
  ...["*.lock", "*-lock.json", "*-lock.yaml", "*.lockb", "*.map", "*.snap", "*.po", "go.sum"],
  ...[".yarn/**", "node_modules/**"],
];

/** Files whose mentions do not count. */
const SILENT = [
  /(?<!cmakelists)\.txt$/,
  new RegExp(`(^|/)\\.?${anyOf(DOC_NAMES)}(-\\w+)?$(?<!(bin|scripts)/[^/]*)`),
  // Lists of files to ignore or publish, and settings of editors, formatters and prose linters.
  /(^|\/)(\.[\w.-]*ignore|\.git(attributes|modules)|\.editorconfig|manifest\.in|pnpm-workspace\.yaml|[tj]sconfig[^/]*\.json)$/,
  /(^|\/)[._]?(prettier|oxfmt|dprint|markdownlint|remark|textlint|vale|cspell|codespell|typos|lychee|yamlfmt)(rc|-cli2)?(\.[\w.]+)?$/,
  // The gate's config, and automation that no check runs.
  /(^|\/)\.?(verify\.config|pre-commit-config|lefthook|lint-?staged|commitlint|release-it|release-please|release(?=rc|\.config)|goreleaser|renovate|codecov|nyc|c8|knip|all-contributors|coderabbit|gitlab-ci|travis)(rc|-config)?(\.[\w.]+)?$/,
  /(^|\/)\.(vscode|idea|devcontainer|husky|changeset|circleci|claude|cursor)\/[^/]*$|^\.github\/.*\.(ya?ml|json5?)$/,
  /(^|\/)\.(agents|claude|codex|cursor)\/.*\.(ya?ml|json|toml)$/,
  // A docs site's own navigation and config.
  /(^|\/)\.?(mkdocs[\w.-]*\.ya?ml|(docusaurus|eleventy)\.config\.\w+|sidebars?\.\w+|readthedocs\.ya?ml|gitbook\.yaml|book\.(toml|json)|netlify\.toml|vercel\.json|typedoc\.\w+|_config\.yml|_redirects|mint\.json|docs\.json|context7\.json)$/,
  /(^|\/)\.(vitepress|vuepress)\//,
];
const SITE_PART = new RegExp(
  `^website/|(^|/)${anyOf(DOC_FOLDERS)}/(.*\\.(json|ya?ml|html|s?css|njk|xml)$|(source/)?conf\\.py$|makefile$|make\\.bat$|(src|theme|components|_\\w+)/)`,
);
const MARKDOWN_PLUGIN = "@eslint/markdown|eslint-plugin-(markdown|mdx)";
const LARGEST_BUILD_FILE = 2 ** 20;

function counts(original: string): boolean {
  const path = original.toLowerCase();
  return !SILENT.some((rule) => rule.test(path)) && (isTest(path) || !SITE_PART.test(path));
}

/** What each file of the content says about docs. Files that say nothing are left out. */
export async function collectEvidence(files: Files): Promise<[path: string, Evidence][]> {
  const { links, sources } = await reachOf(files);
  const spec = (magic: string) => (glob: string) => `:(${magic},glob,icase)**/${glob}`;
  const code = [...PASSIVE, ...BUILD_FILES].map(spec("exclude"));
  const build = [...BUILD_FILES.map(spec("top")), ...PASSIVE.map(spec("exclude"))];
  const locks = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"].map(spec("top"));
  const found = await Promise.all(
    sources.flatMap((source) => [
      readEach(
        files,
        { source, pathspecs: code, pattern: `${TELLING_LINES}|${DOCS_TOOLS}` },
        codeReader,
      ),
      readEach(
        files,
        { source, pathspecs: build, pattern: ".", longest: LARGEST_BUILD_FILE },
        buildFileReader,
      ),
      readEach(files, { source, pathspecs: locks, pattern: MARKDOWN_PLUGIN }, lockfileReader),
    ]),
  );
  return [...found.flat(), ...links.flatMap((link) => readLink(files.root, link))];
}

interface Reader {
  add(line: string): void;
  finish(): Evidence;
}

async function readEach(
  files: Files,
  search: Parameters<typeof grep>[1],
  open: (path: string) => Reader,
): Promise<[string, Evidence][]> {
  const found: [string, Evidence][] = [];
  let current = "";
  let reader: Reader | undefined;
  const close = (): void => {
    const evidence = reader?.finish();
    if (evidence?.mentions.length || evidence?.conditional?.length) found.push([current, evidence]);
  };
  await grep(files, search, (path, line) => {
    if (path !== current) {
      close();
      current = path;
      reader = counts(path) ? open(path) : undefined;
    }
    reader?.add(line);
  });
  close();
  return found;
}

function codeReader(path: string): Reader {
  const reader = new CodeReader(path);
  const shell = /(\.(ba|z)?sh|(^|\/)[^./]+)$/.test(path);
  const ofDocsTools = new Set<Mention>();
  return {
    add: (line) => {
      const read = shell && !/^\s*#/.test(line) ? readCommand(line).ofDocsTools : [];
      for (const mention of read) ofDocsTools.add(mention);
      reader.add(line);
    },
    finish: () => ({
      mentions: reader.mentions(),
      conditional: ofDocsTools.size > 0 ? [{ tasks: [path], mentions: [...ofDocsTools] }] : [],
    }),
  };
}

function buildFileReader(path: string): Reader {
  let text = "";
  return {
    add: (line) => {
      if (text.length <= LARGEST_BUILD_FILE) text += `${line}\n`;
    },
    finish: () =>
      text.length > LARGEST_BUILD_FILE ? { mentions: [EVERYTHING] } : readBuildFile(path, text),
  };
}

/** A shared ESLint config can lint Markdown with no trace of it but a plugin in the lockfile. */
function lockfileReader(path: string): Reader {
  const below = path.includes("/") ? `/${dirname(path).toLowerCase()}/` : "";
  return { add: () => {}, finish: () => ({ mentions: [`${below}*.md`, `${below}*.mdx`] }) };
}

/** Whatever reads a link reads its target, under a name that the search cannot tie to it. */
function readLink(root: string, [path, target]: [string, string]): [string, Evidence][] {
  const full = relative(root, resolve(root, dirname(path), target))
    .split(sep)
    .join("/");
  if (full === "" || full.startsWith("..")) return [];
  return [[path, { mentions: [`/${full.normalize().toLowerCase()}`] }]];
}
