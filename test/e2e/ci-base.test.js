import { expect, test } from "vitest";
import { GatedRepo, gatedRepo, noted } from "../rig/gate.js";
import { gitHubEnv } from "../rig/github.js";
import { tempDir } from "../rig/repo.js";

const ZEROS = "0".repeat(40);
const repository = { default_branch: "main" };

/** main; develop with a change to code; and a feature on top of that with a change to docs. */
function history(config) {
  const repo = gatedRepo([noted("test")], { config });
  const remote = repo.publish();
  const main = repo.git("rev-parse", "HEAD");
  repo.git("switch", "-qc", "develop");
  const develop = repo.commit({ "src/a.js": "changed\n" });
  repo.git("switch", "-qc", "feature");
  const feature = repo.commit({ "README.md": "words\n" });
  repo.git("push", "-q", "origin", "develop", "feature");
  return { repo, remote, main, develop, feature };
}

const plan = (repo, env, ...args) => repo.json(["plan", ...args], { env });
const baseOf = async (...args) => (await plan(...args)).base;
const pull = (base, head) => ({ pull_request: { base: { sha: base }, head: { sha: head } } });
const pullEnv = (repo, event, more, name = "pull_request") =>
  gitHubEnv(repo, name, event, { GITHUB_BASE_REF: "develop", ...more });
const pushEnv = (repo, branch, before, more) =>
  gitHubEnv(repo, "push", { before, repository }, { GITHUB_REF: `refs/heads/${branch}`, ...more });

test("a pull request's merge commit is compared with its target, fetched or not", async () => {
  const { repo, main, develop, feature } = history({ base: "origin/main" });
  repo.git("switch", "-q", "--detach", develop);
  const moved = repo.commit({ "src/b.js": "other work\n" });
  repo.git("merge", "-q", "--no-ff", "-m", "merge", feature);
  repo.git("remote", "remove", "origin");
  const env = pullEnv(repo, pull(moved, feature));
  expect(await repo.json([], { env })).toMatchObject({ outcome: "skipped", base: moved });
  expect(await baseOf(repo, env, "--base", "main")).toBe(main);
});

test("a job may check out the pull request's head, but not something without it", async () => {
  const { repo, develop, feature } = history();
  const event = pull(develop, feature);
  expect(await baseOf(repo, pullEnv(repo, event, { GITHUB_SHA: "1".repeat(40) }))).toBe(develop);
  expect(await baseOf(repo, pullEnv(repo, {}))).toBe(develop);
  repo.git("switch", "-q", "develop");
  const status = await repo.json(["status"], {
    env: pullEnv(repo, event, {}, "pull_request_target"),
  });
  expect(status).toMatchObject({ verified: false, base: null });
  expect(status.baseReason).toMatch(/does not contain the pull request/);
});

test("a feature branch's previous tip is never its base", async () => {
  const { repo, main, develop } = history();
  expect(await baseOf(repo, pushEnv(repo, "feature", develop))).toBe(main);
  expect(await baseOf(repo, pushEnv(repo, "feature", ZEROS))).toBe(main);
  repo.git("update-ref", "-d", "refs/remotes/origin/main");
  const report = await plan(repo, pushEnv(repo, "feature", develop));
  expect(report).toMatchObject({ base: null, baseReason: expect.stringMatching(/fetch-depth/) });
});

test("the config's base stands in for the default branch of a push", async () => {
  const { repo, main, develop } = history({ base: "origin/develop" });
  expect(await baseOf(repo, pushEnv(repo, "feature", main))).toBe(develop);
  repo.git("switch", "-q", "develop");
  expect(await baseOf(repo, pushEnv(repo, "develop", main))).toBe(main);
});

test("a force push to the default branch counts what it took away", async () => {
  const { repo, develop } = history();
  repo.git("switch", "-q", "main");
  repo.commit({ "README.md": "words\n" });
  repo.git("push", "-q", "origin", "main");
  const { base, changes } = await plan(repo, pushEnv(repo, "main", develop));
  expect([base, changes.map(({ path }) => path)]).toEqual([develop, ["README.md", "src/a.js"]]);
  for (const before of [ZEROS, "1".repeat(40), "HEAD~1", "--all", 7, undefined]) {
    expect(await baseOf(repo, pushEnv(repo, "main", before)), `${before}`).toBe(null);
  }
  expect(await baseOf(repo, pushEnv(repo, "main", develop, { GITHUB_SHA: develop }))).toBe(null);
});

test("a merge group includes the entries ahead of it in the queue", async () => {
  const { repo, main, develop } = history();
  const event = { merge_group: { base_ref: "refs/heads/main", base_sha: develop } };
  expect(await baseOf(repo, gitHubEnv(repo, "merge_group", event))).toBe(main);
});

test("tags, schedules, dispatches, damaged events and odd values check everything", async () => {
  const { repo, develop, feature } = history();
  const jobs = [
    () => pushEnv(repo, "main", develop, { GITHUB_REF: "refs/tags/main" }),
    () => gitHubEnv(repo, "schedule"),
    () => gitHubEnv(repo, "workflow_dispatch"),
    () => pullEnv(repo, '{"pull_request":'),
    () => pullEnv(repo, "null"),
    () => pullEnv(repo, {}, { GITHUB_EVENT_PATH: repo.path("absent") }),
    () => pullEnv(repo, pull("--all", feature)),
    () => pullEnv(repo, { pull_request: 1 }, { GITHUB_BASE_REF: "--output=x" }),
    () => pullEnv(repo, {}, { GITHUB_BASE_REF: "feature~1" }),
  ];
  for (const job of jobs) {
    const report = await plan(repo, job());
    expect(report, `${job}`).toMatchObject({ base: null, checks: [{ status: "pending" }] });
  }
});

test("variables about another repository are passed over", async () => {
  const { repo, main } = history();
  expect(await baseOf(repo, pullEnv(repo, {}, { GITHUB_WORKSPACE: tempDir() }))).toBe(main);
  expect(await baseOf(repo, pullEnv(repo, {}, { GITHUB_SHA: "1".repeat(40) }))).toBe(main);
});

test("a shallow clone runs everything, and says why and how to mend that", async () => {
  const { remote, develop, feature } = history();
  const repo = new GatedRepo(tempDir());
  repo.git("clone", "-q", "--depth=2", "-b", "feature", `file://${remote.dir}`, ".");
  const { code, stdout } = await repo.run([], { env: pullEnv(repo, pull(develop, feature)) });
  expect([code, repo.ran()]).toEqual([0, ["test"]]);
  expect(stdout).toMatch(/shallow.*fetch-depth: 0/);
  expect((await plan(repo, { CI: "true", GITLAB_CI: "true" })).baseReason).toMatch(/GIT_DEPTH/);
  expect((await plan(repo, { CI: "true" })).baseReason).toMatch(/--unshallow/);
});

test("GitLab's merge requests, pushes, tags and schedules", async () => {
  const { repo, main, develop, feature } = history();
  const job = { CI: "true", GITLAB_CI: "true", CI_PROJECT_DIR: repo.dir, CI_COMMIT_SHA: feature };
  const push = { CI_PIPELINE_SOURCE: "push", CI_DEFAULT_BRANCH: "main" };
  const pushed = { ...push, CI_COMMIT_BRANCH: "main", CI_COMMIT_BEFORE_SHA: develop };
  const request = { CI_MERGE_REQUEST_DIFF_BASE_SHA: main, CI_COMMIT_BEFORE_SHA: ZEROS };
  const cases = [
    [{ ...request, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "" }, main],
    [{ ...request, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: develop }, develop],
    [{ CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "develop" }, develop],
    [pushed, develop],
    [{ ...pushed, CI_COMMIT_BEFORE_SHA: ZEROS }, null],
    [{ ...pushed, CI_COMMIT_BRANCH: "feature" }, main],
    [{ ...pushed, CI_PIPELINE_SOURCE: "schedule" }, null],
    [{ ...pushed, CI_PROJECT_DIR: tempDir() }, main],
    [{ ...push, CI_COMMIT_TAG: "v1" }, null],
  ];
  for (const [env, base] of cases) {
    expect(await baseOf(repo, { ...job, ...env }), JSON.stringify(env)).toBe(base);
  }
});
