// The workflows of the manual, linted and run.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bin, gatedRepo, noted } from "../rig/gate.js";
import { gitHubEnv } from "../rig/github.js";
import { needProgram } from "../rig/needs.js";

const manual = readFileSync(new URL("../../docs/ci.md", import.meta.url), "utf8");
const blocks = [...manual.matchAll(/^```yaml\n# (\S+)\n(.*?)^```/gms)];
const files = Object.fromEntries(blocks.map(([, path, text]) => [path, text]));
const SIMPLE = ".github/workflows/verify.yml";
const MATRIX = ".github/workflows/verify-matrix.yml";
const { jobs } = parse(files[MATRIX]);

/** A repository as `npm ci` leaves it. */
function installed(steps) {
  const repo = gatedRepo(steps, { files: { ".gitignore": "node_modules\nbuilt\n" } });
  mkdirSync(repo.path("node_modules/.bin"), { recursive: true });
  symlinkSync(bin, repo.path("node_modules/.bin/verify"));
  repo.publish();
  return repo;
}

/** Runs a job's shell steps on a clean tree. `values` has what its expressions stand for. */
async function runJob(repo, { steps }, values = {}, more = {}) {
  const output = join(repo.outside, "output");
  writeFileSync(output, "");
  repo.git("clean", "-qfdx", "-e", "node_modules");
  const job = { GITHUB_OUTPUT: output, RUNNER_TEMP: repo.outside, GITHUB_BASE_REF: "main" };
  for (const { run, env = {} } of steps.filter(({ run }) => run && run !== "npm ci")) {
    const own = Object.entries(env).map(([name, value]) => [
      name,
      `${value}`.replace(/\$\{\{ (\S+) \}\}/, (_, key) => values[key]),
    ]);
    const all = gitHubEnv(
      repo,
      "pull_request",
      {},
      { ...job, ...Object.fromEntries(own), ...more },
    );
    const { code } = await repo.spawn("bash", ["-e", "-c", run], { env: all }).done;
    if (code !== 0) return { result: "failure", shares: "" };
  }
  return { result: "success", shares: readFileSync(output, "utf8").match(/^shares=(.*)/)?.[1] };
}

async function finalJob(repo, plan, check) {
  const values = {
    "needs.plan.result": plan.result,
    "needs.plan.outputs.shares": plan.shares,
    "needs.check.result": check,
  };
  return (await runJob(repo, jobs.verified, values)).result;
}

async function runMatrix(repo, more) {
  const plan = await runJob(repo, jobs.plan, {}, more);
  const results = [];
  for (const { checks } of JSON.parse(plan.shares || "[]")) {
    results.push((await runJob(repo, jobs.check, { "matrix.share.checks": checks })).result);
  }
  const worst = results.find((result) => result !== "success") ?? results[0] ?? "skipped";
  return finalJob(repo, plan, worst);
}

test.for([SIMPLE, MATRIX])("%s passes actionlint", (path, context) => {
  needProgram(context, "actionlint");
  const { status, stdout } = spawnSync("actionlint", ["-"], { input: files[path] });
  expect([status, `${stdout}`]).toEqual([0, ""]);
});

test("the single jobs run the gate", async () => {
  const repo = installed([noted("lint", "false"), noted("test")]);
  const { script, artifacts } = parse(files[".gitlab-ci.yml"]).verify;
  for (const job of [parse(files[SIMPLE]).jobs.verify, { steps: script.map((run) => ({ run })) }]) {
    expect([(await runJob(repo, job)).result, repo.ran()]).toEqual(["failure", ["lint", "test"]]);
  }
  expect(existsSync(repo.path(artifacts.reports.junit))).toBe(true);
});

test("each share gets its build, names stay text, and an empty matrix passes", async (context) => {
  needProgram(context, "jq");
  const repo = installed([
    noted("build", "touch built", { prepare: true }),
    { ...noted("odd", "test -e built"), name: `-@s/p:t "$(exit 1)" '; * ##[x]` },
    noted("test", "test -e built"),
  ]);
  expect(await runMatrix(repo, { MACHINES: "2" })).toBe("success");
  expect(repo.ran()).toEqual(["build", "test", "build", "odd"]);
  repo.commit({ "README.md": "words\n" });
  expect([await runMatrix(repo), repo.ran()]).toEqual(["success", []]);
});

test("the final job fails if anything is missing", async (context) => {
  needProgram(context, "jq");
  const uncovered = noted("gpu", "true", { requires: { env: ["NO_SUCH_VARIABLE"] } });
  for (const step of [noted("test", "false"), uncovered, { name: "bad config" }]) {
    expect(await runMatrix(installed([step])), step.name).toBe("failure");
  }
  const repo = installed([]);
  for (const result of ["cancelled", "skipped"]) {
    expect(await finalJob(repo, { result: "success", shares: "[{}]" }, result)).toBe("failure");
    expect(await finalJob(repo, { result, shares: "[]" }, "skipped")).toBe("failure");
  }
  expect(await finalJob(repo, { result: "success", shares: "" }, "skipped")).toBe("failure");
  expect(jobs.verified).toMatchObject({ if: "always()", needs: ["plan", "check"] });
});

test("more checks than a matrix has jobs are all dealt out", async (context) => {
  needProgram(context, "jq");
  const names = Array.from({ length: 300 }, (_, at) => `c${at}`);
  const repo = installed(names.map((name) => noted(name)));
  const shares = JSON.parse((await runJob(repo, jobs.plan, {}, { MACHINES: "999" })).shares);
  expect(shares).toHaveLength(256);
  expect(shares.flatMap(({ checks }) => checks.split(",")).sort()).toEqual(names.sort());
});
