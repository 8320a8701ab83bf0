// Paths just either side of a rule, where a slip in a pattern would turn code into docs.

import { expect, test } from "vitest";
import { pathClassifier } from "../../src/changes/classify.js";

test.each([
  ["config", "AGENT.md CLAUDE.local.md docs/llms.txt requirements/readme.txt"],
  ["config", "docs/requirements/base.txt Dockerfile tsconfig.json biome.json rustfmt.toml"],
  ["runtime", "prompts/README.md docs/prompt/a.md docs/skill/a.md SKILL.md prompt.md"],
  ["runtime", "src/codeowners codeowners.js src/citation.cff citation.cff.js bin/unlicense"],
  ["runtime", "starter/.github/funding.yml .github/funding.yml.js src/docs/history.md"],
  ["runtime", "template/README.md template-vue/README.md scaffold/README.md posts/README.md"],
  ["runtime", "generator/README.md blueprint/README.md components/README.mdx"],
  ["test", "test/README.md spec/README.md fixture/README.md snapshot/README.md mock/README.md"],
  ["test", "golden/README.md test_data/README.md api-test/README.md test_api.py docs/a.snap"],
  ["docs", "CODEOWNERS latest/README.md docs/a.snapping.md"],
  ["docs", "CHANGELOG src/CHANGELOG.md src/docs/README.md docs/_sidebar.md docs/subversion.txt"],
  ["docs", "packages/@scope/name/USAGE.md .github/SUPPORT.md .github/more/a.md"],
])("%s: %s", (expected, paths) => {
  const classify = pathClassifier(undefined, "");
  expect(paths.split(" ").filter((path) => classify(path).class !== expected)).toEqual([]);
});

test("an exclusion beside other globs does not widen them", () => {
  const classify = pathClassifier({ docs: ["site/**", "!site/*.js"] }, "");
  expect(classify("src/a.ts").class).toBe("runtime");
});

test("exclusions alone, at the top, mean all the rest", () => {
  expect(pathClassifier({ runtime: ["!docs/**"] }, "")("README.md").class).toBe("runtime");
});
