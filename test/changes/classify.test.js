import { describe, expect, test } from "vitest";
import { pathClassifier } from "../../src/changes/classify.js";

const byPath = pathClassifier(undefined, "");
const list = (text) => text.trim().split(/\s+/);

const CLASSES = {
  docs: [
    ...list(`README.md readme.md Readme_zh-CN.md README.中文.md CHANGELOG.md CHANGES.rst LICENSE license
      LICENSE-MIT LICENSE.txt recipes.md docs/guide.md docs/usage/page.mdx docs/img/a.png docs/a.txt
      docs/src/rules/semi.md docs/test-plan.md docs/Guides/Testing.md website/docs/intro.md
      packages/a/USAGE.md src/parser/README.md .changeset/red-fox.md .github/CODEOWNERS .mailmap
      .github/ISSUE_TEMPLATE/bug.yml .github/FUNDING.yml screenshot.png`),
    "docs/a b 'c\"\n.md",
    "-rf.md",
  ],
  test: list(`test.js src/a.test.ts a_test.go tests/README.md test/fixtures/a.md docs/conftest.py
    src/__snapshots__/a.md pkg/testdata/docs/a.md docs/a.snap.md cli.test.js.md`),
  config: list(`package.json docs/package.json requirements.txt docs/requirements.txt CMakeLists.txt
    docs/dev-requirements.txt docs/conf.py .gitattributes .gitignore .editorconfig docs/.gitignore
    .github/workflows/ci.yml verify.config.json .husky/pre-push Makefile mkdocs.yml AGENTS.md
    .claude/commands/a.md docs/spelling_wordlist.txt`),
  runtime: list(`src/a.ts unknown words.txt docs/example.js docs/data.json docs/components/Note.mdx
    docs/_partial.mdx prompts/system.md docs/prompts/a.md tools/SKILL.md system-prompt.md src/help.md
    src/docs/a.md src/content/docs/a.md content/post.md _posts/a.md templates/README.md rules/a.md
    public/logo.svg favicon.png src/history.ts bin/changelog readme.js`),
};

describe.each(Object.entries(CLASSES))("%s", (expected, paths) => {
  test.each(paths)("%j", (path) => {
    expect(byPath(path)).toEqual({
      path,
      class: expected,
      reason: expect.stringMatching(/\w/),
      tentative: expected === "docs",
    });
  });
});

test("the user's globs outrank the rules and the guard, and docs loses an overlap", () => {
  const classify = pathClassifier(
    { docs: ["site/**"], test: ["site/e/**"], runtime: ["*.md"] },
    "",
  );
  expect(classify("site/a.js")).toMatchObject({ class: "docs", tentative: false });
  expect(classify("site/e/a.md").class).toBe("test");
  expect(classify("README.md")).toMatchObject({ class: "runtime", tentative: false });
});

test("globs are relative to the config's folder, whose name is not a glob", () => {
  const classify = pathClassifier({ docs: ["site", "../x/**", "!site/*.js"] }, "apps/[a] (b)");
  const classes = [
    "apps/[a] (b)/site/a.css",
    "apps/x/a.css",
    "apps/[a] (b)/site/a.js",
    "site/a.css",
  ];
  expect(classes.map((path) => classify(path).class)).toEqual([
    "docs",
    "docs",
    "runtime",
    "runtime",
  ]);
});

test("exclusions alone reach no further than the config's folder", () => {
  const classify = pathClassifier({ docs: ["!*.js"] }, "site");
  const paths = ["site/a.css", "site/a.js", "src/a.ts"];
  expect(paths.map((path) => classify(path).class)).toEqual(["docs", "runtime", "runtime"]);
});

test("Markdown in an unknown folder counts as runtime, and the reason says why", () => {
  expect(byPath("rules/a.md")).toMatchObject({
    class: "runtime",
    reason: "prose outside the usual docs folders",
  });
});
