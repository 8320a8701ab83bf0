import { beforeEach, expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { tempRepo } from "../rig/repo.js";
import { checked, pasted, placesOf } from "../rig/reports.js";

const PROJECT = {
  ".gitignore": "__pycache__\n.pytest_cache\nown.xml\n",
  "pytest.ini":
    "[pytest]\ndisable_test_id_escaping_and_forfeit_all_rights_to_community_support = true\n",
  "tests/test_good.py": `import os, sys, pytest
def test_sees_nothing_of_the_gate():
    assert "VERIFY_REPORT" not in os.environ
    assert "verify-gate-report" not in os.environ.get("PYTHONPATH", "") + str(sys.path)
@pytest.mark.skip
def test_skipped(): pass
`,
  "tests/test_bad.py": `import pytest
@pytest.mark.parametrize("text", ["<b>'$(x)' & y", "fine"])
def test_text(text):
    assert text == "fine"
`,
};

beforeEach((context) => needProgram(context, "pytest"));

test("names failures, and runs just those again, beside the user's own options", async () => {
  const repo = tempRepo(PROJECT);
  const result = await checked(
    repo,
    "pytest -W error -p no:cacheprovider --junitxml own.xml tests",
  );
  expect(result).toMatchObject({ isComplete: true, tests: { passed: 2, failed: 1, skipped: 1 } });
  expect(placesOf(result)).toEqual(["tests/test_bad.py:4 test_text[<b>'$(x)' & y]"]);
  expect(result.failures[0].message).toContain("== 'fine'");
  expect(pasted(result.rerun)).toMatch(/= 1 failed in/);
  expect(repo.read("own.xml")).toContain('tests="4"');
  expect(repo.git("status", "--short")).toBe("");
});

test("a name with a control character is run again by its file", async () => {
  const bad = PROJECT["tests/test_bad.py"].replace("<b>", "\\x1b[2J");
  const result = await checked(tempRepo({ ...PROJECT, "tests/test_bad.py": bad }), "pytest");
  expect(result.failures[0].name).toContain("\x1b[2J");
  expect(result.rerun).toMatch(/ pytest tests\/test_bad.py\)$/);
});

test("a file that does not load is a fault", async () => {
  const result = await checked(tempRepo({ "test_a.py": "\nimport absent\n" }), "pytest");
  expect(placesOf(result)).toEqual(["test_a.py:2 collection error"]);
  expect(result.failures[0].message).toContain("absent");
});

test.for(["sh -c 'PYTHONPATH=src pytest'", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest"])(
  "%s passes without a report",
  async (run) => {
    const result = await checked(tempRepo({ "test_a.py": "def test_a(): pass\n" }), run);
    expect(result).toMatchObject({ status: "passed", isComplete: false });
  },
);

test("only the files that are asked for run, also on workers", async (context) => {
  needProgram(context, "/usr/bin/python3", ["-c", "import xdist"]);
  const repo = tempRepo(PROJECT);
  const request = { files: [repo.path("tests/test_good.py")] };
  const result = await checked(repo, "/usr/bin/python3 -m pytest -n 1", { request });
  expect(result).toMatchObject({
    status: "passed",
    isComplete: true,
    tests: { passed: 1, skipped: 1 },
  });
  const none = await checked(repo, "pytest tests/test_bad.py", { request });
  expect(none).toMatchObject({ status: "passed", tests: { passed: 0, failed: 0 } });
});

test("a run in which all is skipped is no pass, unless that is meant or another runner follows", async () => {
  const repo = tempRepo({ ...PROJECT, "other.sh": "#!/bin/sh\n" });
  const run = "pytest -k test_skipped";
  expect(await checked(repo, run)).toMatchObject({
    status: "failed",
    reason: expect.stringContaining(
      "no test ran (1 skipped), though there are tests such as tests/",
    ),
  });
  expect((await checked(repo, run, { expect: { tests: false } })).status).toBe("passed");
  expect((await checked(repo, `${run} && ./other.sh`)).status).toBe("passed");
});

test("the tests of a package below are not the folder's own", async () => {
  const repo = tempRepo({ "sub/pyproject.toml": "", "sub/test_a.py": "def test_a(): pass\n" });
  const result = await checked(repo, "pytest --ignore sub || true");
  expect(result).toMatchObject({ status: "passed", isComplete: true, tests: { passed: 0 } });
});
