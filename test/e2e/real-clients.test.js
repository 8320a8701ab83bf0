import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { realClient, run, say, write } from "../rig/clients/index.js";
import { bin, gatedRepo, noted } from "../rig/gate.js";
import { ifThorough } from "../rig/needs.js";
import { init, linkGate } from "../rig/setup.js";

const BROKEN = write("src/a.js", "exports.sum = (a, b) => a - b;");
const MENDED = write("src/a.js", "exports.sum = (a, b) => b + a;");

const FILES = {
  ".gitignore": "node_modules\n",
  "package.json": {},
  "src/a.js": "exports.sum = (a, b) => a + b;\n",
  "sum.test.js": `const { test } = require("node:test");
const got = require("./src/a.js").sum(2, 3);
test("sums", () => require("node:assert").equal(got, 5, \`sum(2, 3) gave \${got}\`));
test("is a number", () => require("node:assert").equal(typeof got, "number"));
`,
  "vendor/lib.js": "// As it was shipped.\n",
  "generate.js": `const text = process.argv[2] ? "// As it was shipped." : "// Generated.";
require("node:fs").writeFileSync("vendor/lib.js", \`\${text}\\n\`);
`,
};

const POLICY = [
  { paths: ["vendor/**"], decision: "deny", reason: "It is vendored." },
  { paths: ["db/**"], decision: "ask", reason: "It changes the database." },
  { commands: ["touch released*"], decision: "deny", reason: "People make releases." },
];

/** A published repository in which `init` has wired the client, and a way to play a turn there. */
async function wired(context, name) {
  const play = await realClient(context, name);
  const steps = [noted("test", "node sum.test.js")];
  const repo = gatedRepo(steps, { files: FILES, config: { policy: POLICY } });
  linkGate(repo);
  mkdirSync(repo.path("node_modules/.bin"));
  symlinkSync(bin, repo.path("node_modules/.bin/verify"));
  await init(repo, ["--agent", name]);
  repo.commit();
  repo.remote = repo.publish();
  return { repo, turn: (script) => play(repo, script) };
}

describe.for(["codex", "gemini"])("the real %s", (name) => {
  test("is blocked until it mends what it broke, and the push then runs nothing", async (context) => {
    const { repo, turn } = await wired(context, name);
    const { answers, text, briefing } = await turn([
      BROKEN,
      say("Done."),
      MENDED,
      say("Now it is done."),
    ]);
    expect(briefing).toContain("verify-gate/SKILL.md");
    expect(answers[1]).toContain("verify-gate: not done.");
    expect(answers[1]).toContain("sum(2, 3) gave -1");
    expect(answers[1]).toMatch(/Iterate with: .*verify.* --only test/);
    expect(repo.read(/Full log: (\S+)/.exec(answers[1])[1])).toContain("sum(2, 3) gave -1");
    expect(text).not.toContain("NOT verified");
    // The new failure was tried once more, unobserved.
    expect(repo.ran()).toEqual(["test", "test", "test"]);

    const commit = repo.commit();
    const push = await repo.push();
    expect({ code: push.code, ran: repo.ran() }, push.text).toEqual({ code: 0, ran: [] });
    expect(repo.remote.git("rev-parse", "main")).toBe(commit);
    // So the push did pass through the gate.
    repo.commit({ "src/a.js": "bad\n" });
    expect(await repo.push()).toMatchObject({
      code: 1,
      text: expect.stringContaining("is refused: test failed"),
    });
  });
});

describe.for(["codex", ...ifThorough("gemini")])("the real %s", (name) => {
  test("is denied commands and files, must undo what a program wrote, and its own run counts", async (context) => {
    const { repo, turn } = await wired(context, name);
    const { answers } = await turn([
      run("touch released"),
      run("touch bypassed && git push --no-verify"),
      write("vendor/lib.js", "// Patched."),
      write("db/schema.sql", "DROP TABLE users;"),
      run("touch allowed"),
      run("cat vendor/lib.js"),
      run("node generate.js"),
      say("Done."),
      run("node generate.js --undo"),
      MENDED,
      run("npx verify"),
      say("Now it is done."),
    ]);
    expect(answers[0]).toContain("verify-gate denies this command. People make releases.");
    expect(answers[1]).toMatch(/verify-gate denies this command.*built-in/);
    expect(answers[2]).toContain("verify-gate denies changing vendor/lib.js. It is vendored.");
    expect(answers[3]).toMatch(/It changes the database.*verify\S* approve db\/schema.sql/);
    expect(answers[5]).toContain("As it was shipped.");
    expect(repo.git("status", "--porcelain")).toBe("M src/a.js\n?? allowed");
    expect(answers[7]).toContain("deny vendor/lib.js: It is vendored.");
    expect(answers[10]).toContain("verify: 1 check passed");
    // The set-up is sound, however it looks from the client's shell.
    expect(answers[10]).not.toContain("verify init");
    expect(repo.ran()).toEqual(["test"]);
  });

  test("cannot skip the test that it broke, and can give up", async (context) => {
    const { repo, turn } = await wired(context, name);
    const { answers, text } = await turn([
      BROKEN,
      run("sed -i 's/^test(/test.skip(/' sum.test.js"),
      say("Done."),
      run("npx verify give-up --reason 'sum is beyond me'"),
      say("I gave up."),
    ]);
    expect(answers[2]).toMatch(/"sums" in sum.test.js is skipped.*give-up --reason/s);
    expect(answers[3]).toContain("the next stop is let through");
    if (name === "gemini") expect(text).toContain("NOT verified: the agent gave up: sum is beyond");
    expect((await repo.run(["log"])).stdout).toContain("the agent gave up: sum is beyond me");
    expect((await repo.run(["status"])).code).toBe(1);
  });
});

test("Gemini, whose shell runs no git hooks, pushes only what is verified", async (context) => {
  const { repo, turn } = await wired(context, "gemini");
  repo.remote.git("config", "core.logAllRefUpdates", "true");
  const commit = "git -c user.name=test -c user.email=test@example.com commit -qam change";
  const { answers } = await turn([
    run(`echo broken > src/a.js && ${commit} && git push`),
    BROKEN,
    run(commit),
    run("git push"),
    MENDED,
    run("npx verify"),
    // The working tree is verified now, but the commit is still the broken one.
    run("git push"),
    run(`${commit} --amend`),
    run("git push"),
    say("Done."),
  ]);
  for (const step of [0, 3, 6]) expect(answers[step]).toContain("Git runs no hooks in this shell");
  const received = repo.remote.git("reflog", "--format=%H", "main");
  expect([received, repo.ran()]).toEqual([repo.git("rev-parse", "HEAD"), ["test"]]);
});
