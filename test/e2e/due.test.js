import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configOf, GatedRepo, gatedRepo, noted, statuses } from "../rig/gate.js";
import { tempRepo } from "../rig/repo.js";

const STEPS = [noted("format", "true", { docs: true }), noted("test")];

function published(steps = STEPS, options = {}) {
  const repo = gatedRepo(steps, { ...options, files: { "README.md": "# Hi\n", ...options.files } });
  repo.publish();
  return repo;
}

async function due(repo, ...args) {
  const { checks } = await repo.json(["plan", ...args]);
  return checks.filter(({ status }) => status === "pending").map(({ name }) => name);
}

test("a prose edit runs only the docs checks, and --all runs everything", async () => {
  const repo = published().write({ "README.md": "# Hello\n" });
  const verdict = await repo.json();
  expect(statuses(verdict)).toEqual({ format: "passed", test: "skipped" });
  expect(verdict.changes).toMatchObject([{ path: "README.md", class: "docs" }]);
  expect(verdict.base).toBe(repo.git("rev-parse", "origin/main"));
  expect(await due(repo, "--all", "--fresh")).toEqual(["format", "test"]);
});

test("with nothing due the outcome is skipped", async () => {
  const repo = published([noted("test")]).write({ "README.md": "# Hello\n" });
  expect(await repo.json()).toMatchObject({ code: 0, outcome: "skipped" });
  expect(repo.ran()).toEqual([]);
});

test("a doc that a test names is no doc", async () => {
  const files = { "test/readme.test.js": 'readFileSync("README.md");\n' };
  const repo = published(STEPS, { files }).write({ "README.md": "# Hello\n" });
  expect(await due(repo)).toEqual(["format", "test"]);
});

test("no change makes everything due for a person who asks, but not for status", async () => {
  const repo = published();
  expect(await due(repo)).toEqual(["format", "test"]);
  expect(await repo.json(["status"])).toMatchObject({ code: 0, verified: true });
});

test("plan and status run and write nothing", async () => {
  const repo = published().write({ "src/a.js": "new\n" });
  expect((await repo.run(["plan"])).stdout).toMatch(/runtime.*src\/a\.js|src\/a\.js.*runtime/s);
  expect(await repo.json(["status"])).toMatchObject({ code: 1, verified: false });
  expect([repo.ran(), existsSync(repo.path(".verify"))]).toEqual([[], false]);
});

test.each([
  ["a deletion", (repo) => repo.write({ "src/a.js": null })],
  ["an untracked file", (repo) => repo.write({ "src/b.js": "" })],
  ["an earlier commit", (repo) => repo.commit({ "src/a.js": "new\n" })],
  ["a mode", (repo) => chmodSync(repo.path("src/a.js"), 0o755)],
  ["code renamed to a doc", (repo) => repo.git("mv", "src/a.js", "NOTES.md")],
  ["a link named like a doc", (repo) => symlinkSync("src/a.js", repo.path("CHANGELOG.md"))],
])("%s beside a prose edit makes the tests due", async (_, change) => {
  const repo = published();
  change(repo);
  repo.write({ "README.md": "# Hello\n" });
  expect(await due(repo)).toEqual(["format", "test"]);
});

test("`paths` narrows a check, except for its config, manifests and lockfiles", async () => {
  const steps = [noted("api", "true", { cwd: "api", paths: ["api/**", "!api/gen/**"] })];
  const repo = published(steps, { files: { "api/a.py": "" } });
  const cases = {
    "api/README.md": ["api"],
    "api/gen/b.py": [],
    "web/b.js": [],
    "web/package-lock.json": [],
    "uv.lock": ["api"],
  };
  for (const [path, expected] of Object.entries(cases)) {
    expect([path, await due(repo.write({ [path]: "{}" }))]).toEqual([path, expected]);
    repo.write({ [path]: null });
  }
  repo.write({ "verify.config.json": configOf(steps, { heartbeat: "1m" }) });
  expect(await due(repo)).toEqual(["api"]);
});

test("a config in a subfolder is found from below, and its paths are relative to it", async () => {
  const config = configOf([noted("test", "test -e lib/a.js", { paths: ["lib/**"] })]);
  const repo = new GatedRepo(tempRepo({ "web [1]/verify.config.json": config }).dir);
  repo.publish();
  repo.write({ "web [1]/lib/a.js": "" });
  expect(statuses(await repo.json([], { cwd: repo.path("web [1]/lib") }))).toEqual({
    test: "passed",
  });
  expect(statuses(await repo.json(["--cwd", "web [1]"]))).toEqual({ test: "cached" });
  expect(existsSync(repo.path("web [1]/.verify"))).toBe(true);
});

test("file names with spaces, accents, quotes, a newline or a dash are changes", async () => {
  const names = ["-rf.js", 'a "b".js', "café x.js", "it's.js", "new\nline.js"];
  const repo = published().write(Object.fromEntries(names.map((name) => [name, name])));
  const verdict = await repo.json();
  expect(verdict.changes.map(({ path }) => path)).toEqual(names);
  expect(verdict.code).toBe(0);
});

describe("the base", () => {
  const baseOf = async (repo, ...args) => (await repo.json(["plan", ...args])).base;

  test("is never a feature branch's own upstream", async () => {
    const repo = published();
    repo.git("switch", "-qc", "feature");
    repo.commit({ "src/a.js": "broken\n" });
    repo.git("push", "-qu", "origin", "feature");
    expect(await due(repo.write({ "README.md": "# Hello\n" }))).toEqual(["format", "test"]);
  });

  test("is --base, else the config's, else the remote's HEAD", async () => {
    const repo = published();
    const [develop, tagged] = [repo.commit(), repo.commit()];
    repo.git("push", "-q", "origin", `${develop}:refs/heads/develop`);
    repo.git("remote", "set-head", "origin", "develop");
    repo.git("tag", "-am", "v1", "v1");
    repo.commit();
    expect(await baseOf(repo)).toBe(develop);
    repo.write({ "verify.config.json": configOf(STEPS, { base: "v1" }) });
    expect(await baseOf(repo)).toBe(tagged);
    expect(await baseOf(repo, "--base", "origin/main")).toBe(repo.git("rev-parse", "origin/main"));
  });

  test("is a local main only from another branch, even if the config names it", async () => {
    const repo = gatedRepo(STEPS, { config: { base: "main" } });
    expect(await baseOf(repo)).toBeNull();
    repo.commit({ "verify.config.json": configOf(STEPS) });
    expect(await baseOf(repo)).toBeNull();
    repo.git("switch", "-qc", "feature");
    expect(await baseOf(repo)).toBe(repo.git("rev-parse", "main"));
  });

  test("is missing before the first commit, so everything runs", async () => {
    const repo = new GatedRepo(tempRepo().dir).write({ "verify.config.json": configOf(STEPS) });
    const verdict = await repo.json();
    expect(verdict).toMatchObject({ code: 0, base: null });
    expect(verdict.stderr).toContain("no commit yet");
    expect(repo.ran()).toEqual(["format", "test"]);
  });

  test("reaches a check that names VERIFY_BASE, unless everything is due", async () => {
    const repo = published([{ name: "lint", run: 'echo "${VERIFY_BASE-unset}" >> "$RAN"' }]);
    await repo.write({ "src/a.js": "new\n" }).run();
    await repo.run(["--all"]);
    expect(repo.ran()).toEqual([repo.git("rev-parse", "origin/main"), "unset"]);
  });
});
