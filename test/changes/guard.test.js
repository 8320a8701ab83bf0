import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { guardDocs } from "../../src/changes/guard.js";
import { openFiles } from "../../src/git/files.js";
import { tempRepo } from "../rig/repo.js";

const [README, LOG, API, INTRO] = ["README.md", "CHANGELOG.md", "docs/api.md", "docs/use/intro.md"];
const ALL = [README, LOG, API, INTRO];
const FOLDER = [API, INTRO];

async function guarded(repo, { paths = ALL, commands = [], commit } = {}) {
  return [...(await guardDocs(paths, openFiles(repo.dir, commit), commands)).keys()];
}

describe("what a file reads", () => {
  test.each([
    ["test/a.js", 'readFileSync(resolve(__dirname, "../docs/api.md"))', [API]],
    ["test/a.js", 'read(path.join(root, "docs", "use", "intro.md"))', [INTRO]],
    ["test/a.js", 'read(path.join(root, "docs", name))', FOLDER],
    ["test/a.js", 'read(path.join(root, "docs", `${name}.md`))', FOLDER],
    ["test/a.js", 'for (const dir of ["docs", "src"]) check(dir)', FOLDER],
    ["test/a.js", 'const dir = root + "/docs";', FOLDER],
    ["test/a.js", 'const dir = new URL("../docs/", import.meta.url);', FOLDER],
    ["test/a.js", "read(`${root}/docs/use/${page}.md`)", [INTRO]],
    ["test/a.js", 'read("docs/in" + "dex.md"); read("docs/" + page)', FOLDER],
    ["test/a.js", 'readdirSync("docs").filter((it) => it.endsWith(".md"))', FOLDER],
    ["test/a.js", 'walk(root)\n  .filter((it) => it.endsWith(".md"))', ALL],
    ["test/a.js", "allFiles().filter((it) => /\\.mdx?$/.test(it))", ALL],
    ["test/a.js", "allFiles().filter((it) => /\\.(md|txt)$/i.test(it))", ALL],
    ["test/a.js", 'globSync("**/*.md")', ALL],
    ["test/a.js", 'globSync("**/*.{js,md}")', ALL],
    ["test/a.js", 'globSync("{src,docs}/**")', FOLDER],
    ["test/a.js", 'globSync("docs/use/**", { ignore: ["README.md"] })', [INTRO]],
    ["test/a.js", 'execSync("git ls-files")', ALL],
    ["test/a.js", 'readdirSync(join(__dirname, ".."))', ALL],
    ["test/a.js", 'read("docs\\\\api.md")', [API]],
    ["test/a.js", 'read(["README", "CHANGELOG"][n] + ext)', [README, LOG]],
    ["test/a.js", 'const a = "x // y"; read("README.md")', [README]],
    ["test/a.js", '/* setup */ check("README.md")', [README]],
    ["src/a.js", "readFile(`${name}.md`)", ALL],
    ["src/a.ts", 'import Intro from "../docs/use/intro";', [INTRO]],
    ["src/a.ts", 'import text from "@/docs/api.md?raw";', [API]],
    ["src/a.ts", 'require.resolve("my-package/README.md")', [README]],
    ["src/a.js", 'import text from "!raw-loader!../README.md";', [README]],
    ["nx.json", '{ "inputs": ["!{projectRoot}/**/*.md","{workspaceRoot}/README.md"] }', [README]],
    ["src/lib.rs", '#![doc = include_str!("../README.md")]', [README]],
    ["src/lib.rs", '/// let text = include_str!("../README.md");', [README]],
    ["main.go", "//go:embed all:docs/use CHANGELOG.md", [LOG, INTRO]],
    ["tests/a.py", "ROOT = Path(__file__).parent.parent / 'docs'", FOLDER],
    ["tests/a.py", "(ROOT / 'docs' / 'api.md').read_text()", [API]],
    ["docs/conftest.py", "Sybil(patterns=['*.md'])", ALL],
    ["pytest.ini", "addopts = --doctest-glob=*.md", ALL],
    ["tox.ini", "testpaths =\n  tests\n  docs", FOLDER],
    ["pyproject.toml", '\uFEFF[project]\r\nreadme = "README.md"\r\n', [README]],
    ["pyproject.toml", '[[tool.hatch.metadata.hooks.x]]\npath = "CHANGELOG.md"', [LOG]],
    ["scripts/version", "#!/bin/sh\ngrep 1 $ROOT/CHANGELOG.md", [LOG]],
    ["Makefile", "test:\n\tpython -m doctest README.md", [README]],
    ["package.json", { scripts: { test: "prettier -c docs && node run.js README.md" } }, [README]],
    ["package.json", { devDependencies: { "@eslint/markdown": "1" } }, ALL],
    ["package.json", { devDependencies: { xo: "^3.0.0" } }, ALL],
    ["pnpm-lock.yaml", "packages:\n  '@eslint/markdown@7.5.1':", ALL],
    ["eslint.config.js", 'export default [{ files: ["**/*.md"] }]', ALL],
  ])("%s: %j", async (path, content, expected) => {
    expect(await guarded(tempRepo().write({ [path]: content }))).toEqual(expected);
  });
});

describe("what does not count", () => {
  test.each([
    ["docs/other.md", "[a](api.md) README.md docs/"],
    ["mkdocs.yml", "docs_dir: docs\nnav:\n  - api.md"],
    ["website/sidebars.js", 'export default ["docs/api"]'],
    ["docs/.vitepress/config.ts", 'const link = "docs/api.md"'],
    ["package.json", { files: ["docs", "README.md"], scripts: { f: 'prettier -c "**/*.md"' } }],
    ["pyproject.toml", '[tool.hatch.build.targets.sdist]\ninclude = [\n"/README.md",\n"docs"]'],
    ["Makefile", ".PHONY: docs\ndocs:\n\tmkdocs build\nlint:\n\tmarkdownlint docs README.md"],
    ["tox.ini", "[tox]\nenvlist =\n  py\n  docs\n[testenv:docs]\ncommands = sphinx-build docs\n"],
    ["pnpm-workspace.yaml", "packages:\n  - docs"],
    [".agents/skills/a/agent.yaml", "prompt: compare with docs/ and README.md"],
    ["package.json", { devDependencies: { xo: "^1.2.1" } }],
    ["demo/yarn.lock", '"@eslint/markdown@^7":'],
    [".nycrc", '{ "exclude": [\n"docs"\n] }'],
    ["nx.json", { namedInputs: { default: ["{projectRoot}/**/*", "!{projectRoot}/**/*.md"] } }],
    ["turbo.json", { tasks: { test: { inputs: ["!$TURBO_ROOT$/README.md"] } } }],
    ["src/a.js", 'watch(["!{README,CHANGELOG}.md", "!my-site/docs/**", `!${root}/**/*.{txt,md}`])'],
    [".npmignore", "docs\nREADME.md"],
    ["eslint.config.js", 'export default [{ ignores: [\n"docs/**",\n"*.md",\n] }]'],
    ["verify.config.json", { classify: { test: ["docs/x/**", "README.md"] } }],
    [".github/workflows/ci.yml", "paths-ignore:\n  - docs/**\n  - '*.md'"],
    ["src/a.js", "// See README.md\n/**\n * docs/api.md\n */\nrun(); // CHANGELOG.md"],
    ["src/a.py", "# See README.md"],
    ["src/a.js", 'fetch("https://example.com/docs/api.md")'],
    ["src/a.js", 'const docs = list(); app.get("/docs", docs); say("the docs are long")'],
    ["src/a.jsx", '<div id="docs" />'],
    ["src/a.js", 'const types = { ".md": "text/markdown" };'],
    ["test/a.js", 'read("other/api.md"); read("docs/use/other.md"); globSync("src/**/*.ts")'],
  ])("%s: %j", async (path, content) => {
    expect(await guarded(tempRepo().write({ [path]: content }))).toEqual([]);
  });
});

test("the reason names the reader", async () => {
  const repo = tempRepo({ "test/errors.test.js": 'read("docs/api.md")' });
  expect(await guardDocs(ALL, openFiles(repo.dir), [])).toEqual(
    new Map([[API, "named in test/errors.test.js"]]),
  );
});

test("a listed folder is read with its README, whatever it is called", async () => {
  const repo = tempRepo({ "src/a.js": 'readdirSync(join(here, "plugins"))' });
  const paths = ["src/plugins/README.md", README];
  expect(await guarded(repo, { paths })).toEqual(["src/plugins/README.md"]);
});

test.each([
  ["node check.js README.md", [README]],
  ["pytest docs", FOLDER],
  ["markdownlint 'docs/**/*.md'", FOLDER],
  ["prettier --check .", ALL],
  ["prettier --check src", []],
  ["mkdocs build --strict", ALL],
  ["npm run check", ALL],
  ["npm run lint", []],
  ["sh ./scripts/lint.sh", ALL],
  ["eslint . && vitest run", []],
])("the command of a check without docs: %s", async (command, expected) => {
  const scripts = { check: "npm run md", md: "markdownlint '**/*.md'", lint: "eslint ." };
  const repo = tempRepo().write({
    "package.json": { scripts },
    "scripts/lint.sh": "prettier -c .\n",
  });
  expect(await guarded(repo, { commands: [command] })).toEqual(expected);
});

describe("the content that is searched", () => {
  test("is the commit's, or else the working tree's without ignored files", async () => {
    const repo = tempRepo();
    const commit = repo.commit({ "a.js": 'read("README.md")', ".gitignore": "out\n" });
    repo.write({ "a.js": null, "new.js": 'read("docs/api.md")', "out/a.js": '"CHANGELOG.md"' });
    expect(await guarded(repo, { commit })).toEqual([README]);
    expect(await guarded(repo)).toEqual([API]);
  });

  test("includes a tracked file that an ignore rule matches", async () => {
    const repo = tempRepo({ "a.js": 'read("README.md")' }).write({ ".gitignore": "a.js\n" });
    expect(await guarded(repo)).toEqual([README]);
  });

  test.each(["--assume-unchanged", "--skip-worktree"])("includes edits under %s", async (flag) => {
    const repo = tempRepo({ "a.js": "" });
    repo.git("update-index", flag, "a.js");
    expect(await guarded(repo.write({ "a.js": 'read("README.md")' }))).toEqual([README]);
  });

  test("includes what a sparse checkout leaves out", async () => {
    const repo = tempRepo({ "test/a.js": 'read("README.md")', "src/a.js": "" });
    repo.git("sparse-checkout", "set", "--sparse-index", "src");
    expect(await guarded(repo)).toEqual([README]);
  });

  test("includes links, untracked or committed", async () => {
    const repo = tempRepo({ "src/a.js": "" });
    symlinkSync("../README.md", repo.path("src/help"));
    symlinkSync("../docs/use/", repo.path("src/pages"));
    expect(await guarded(repo)).toEqual([README, INTRO]);
    expect(await guarded(repo, { commit: repo.commit() })).toEqual([README, INTRO]);
  });
});

test("odd names work, of docs and of their readers", async () => {
  const read = ["a b.md", "it's (1).md", "-x.md", "café.md", "a\nb.md", 'q"r.md'];
  const source = read.map((name) => `read(${JSON.stringify(name)})`).join("\n");
  const repo = tempRepo({ "-a\n'b:.js": source });
  const paths = [...read, "other.md"];
  expect(await guarded(repo, { paths })).toEqual(read);
  expect(await guarded(repo, { paths, commit: repo.commit() })).toEqual(read);
});

test("the user's settings and attributes change nothing, and no lock is needed", async () => {
  const repo = tempRepo({ "a.js": 'read("README.md")', ".gitattributes": "*.js binary\n" });
  const settings = ["color.ui=always", "grep.lineNumber=true", "grep.column=true"];
  for (const setting of [...settings, "grep.patternType=fixed", "submodule.recurse=true"]) {
    repo.git("config", ...setting.split("="));
  }
  expect(await guarded(repo.write({ ".git/index.lock": "" }))).toEqual([README]);
});

test("a name is found anywhere in a huge line, beside binary files", async () => {
  const repo = tempRepo().write({
    "bundle.js": `${"f(1);".repeat(1637)}read("README.md");${"a".repeat(2e6)};read("docs/api.md")`,
    "data.bin": Buffer.from("\0\xff CHANGELOG.md\0\n\0", "latin1"),
  });
  expect(await guarded(repo)).toEqual([README, API]);
});

test("a manifest on one long line is read whole", async () => {
  const manifest = { description: "word ".repeat(5000), scripts: { test: "check README.md" } };
  expect(await guarded(tempRepo().write({ "package.json": JSON.stringify(manifest) }))).toEqual([
    README,
  ]);
});

test("100,000 docs are told apart", async () => {
  const paths = Array.from({ length: 100_000 }, (_, n) => `docs/${n}.md`);
  const repo = tempRepo({ "a.js": 'read("docs/99999.md")' });
  expect(await guarded(repo, { paths })).toEqual(["docs/99999.md"]);
});

test("when git fails, nothing is docs", async () => {
  expect(await guarded(tempRepo({ "a.js": "" }), { commit: "1".repeat(40) })).toEqual(ALL);
});
