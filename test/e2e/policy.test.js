import { expect, test } from "vitest";
import { GatedRepo, gatedRepo } from "../rig/gate.js";
import { tempDir } from "../rig/repo.js";

const steps = [{ name: "test", run: "sh check.sh" }];
const policy = [
  { paths: ["golden/**"], decision: "deny", reason: "Recorded data." },
  { commands: ["make docs"], decision: "allow" },
];
const repoWithRules = () => gatedRepo(steps, { config: { policy }, files: { "check.sh": "" } });

test("verify policy prints the decision, then the rule, and writes nothing", async () => {
  const repo = repoWithRules();
  for (const [args, stdout] of [
    [["--path", "golden/a"], /^deny\npolicy\[0]: golden\/\*\*: Recorded data\.\n$/],
    [["--cwd", "src", "--path", "../golden/a"], /^deny\n/],
    [["--path", "check.sh"], /^ask\nbuilt-in: a check's script/],
    [["--path", "src/a.js"], /^allow\nno rule/],
    [["--command", "cd src && git push --no-verify"], /^deny\nbuilt-in: .*--no-verify/],
    [["--command", "ls; make docs"], /^allow\npolicy\[1]/],
  ]) {
    const result = await repo.run(["policy", ...args]);
    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(stdout), stderr: "" });
  }
  expect(await repo.json(["policy", "--command", "rm golden/a"])).toMatchObject({
    code: 0,
    schema: 1,
    decision: "deny",
    rule: "policy[0]: golden/**",
    reason: "Recorded data.",
  });
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});

test("rules hold where no check is found, and come from --config if it is given", async () => {
  const repo = gatedRepo(undefined, { config: { policy } });
  repo.write({ "other.json": { policy: [{ paths: ["golden"], decision: "ask" }] } });
  const args = ["policy", "--path", "golden/a"];
  expect(await repo.json(args)).toMatchObject({ decision: "deny" });
  expect(await repo.json([...args, "--config", "other.json"])).toMatchObject({ decision: "ask" });
});

test("bad usage, a broken config and a missing repository get an error, not a decision", async () => {
  const repo = repoWithRules();
  const refuses = async (where, args, code, message) =>
    expect(await where.json(["policy", ...args])).toMatchObject({
      code,
      outcome: "error",
      reason: expect.stringMatching(message),
    });
  for (const args of [[], ["--path", ""], ["--path", "a", "--command", "b"]])
    await refuses(repo, args, 64, /either --path PATH or --command COMMAND/);
  await refuses(repo, ["--command", "git", "push"], 64, /Unexpected argument "push"/);
  await refuses(new GatedRepo(tempDir()), ["--path", "a"], 78, /git repository/);
  for (const [config, message] of [
    ["{", /verify\.config\.json/],
    [{ policy: [{ paths: ["a"], decision: "block" }] }, /policy\[0]\.decision/],
    [{ policy: [{ path: ["a"], decision: "deny" }] }, /unknown key "path".*"paths"/],
    [{ policy: [{ decision: "deny" }] }, /policy\[0] needs "paths" or "commands"/],
  ]) {
    repo.write({ "verify.config.json": config });
    await refuses(repo, ["--path", "a"], 78, message);
  }
});
