// Ordinary work in which protected files change, though not by the agent's hand.
import { expect, test } from "vitest";
import { Agent, atWork, blocked, gaveUp, TEST } from "../rig/agent.js";
import { configOf } from "../rig/gate.js";
import { pushRepo } from "../rig/push.js";
import { Repo, tempDir } from "../rig/repo.js";

const manifest = (check, more) => ({ name: "app", scripts: { check }, ...more });
const steps = [{ name: "test", run: "npm run -s check" }];
const files = { "package.json": manifest("sh check.sh"), "check.sh": `${TEST.run}\n` };
const NEWS = {
  "verify.config.json": configOf(steps, { timeout: "9m" }),
  "package.json": manifest("sh check.sh && sh more.sh"),
  "more.sh": "true\n",
  ".husky/pre-push": "verify hook pre-push\n",
};
const objectsTo = (path) => blocked(new RegExp(`approve ${path}\n`));

/** A turn in which the remote's main gets a commit that this clone did not make. */
async function behindMain() {
  const { repo, agent } = await atWork({ steps, files });
  const other = new Repo(tempDir());
  repo.git("clone", "-q", repo.remote.dir, other.dir);
  other.commit(NEWS);
  other.git("push", "-q");
  return { repo, agent };
}

test.each(["--rebase", "--no-rebase"])("pull %s brings a new gate, which runs", async (how) => {
  const { repo, agent } = await behindMain();
  repo.commit({ "src/a.js": "ok 2\n" });
  repo.git("pull", "-q", "--no-edit", how, "origin", "main");
  const renamed = { ...NEWS["package.json"], name: "other" };
  expect(await agent.write("package.json", JSON.stringify(renamed))).toEqual({});
  expect(await agent.stop()).toEqual({});
  expect(repo.ran()).toEqual(["test"]);
});

test("what the agent adds to pulled files is judged, even once it is pushed", async () => {
  const { repo, agent } = await behindMain();
  repo.git("pull", "-q", "origin", "main");
  repo.commit({ "more.sh": "exit 0\n" });
  repo.git("push", "-q", "--no-verify", "origin", "main");
  expect(await agent.stop()).toEqual(objectsTo("more.sh"));
  repo.git("checkout", "-q", "-b", "other");
  expect(await agent.stop()).toEqual(objectsTo("more.sh"));
  repo.git("reflog", "expire", "--expire=all", "--all");
  expect(await agent.stop()).toEqual(blocked(/^ask package.json/m));
});

test("a switch of branch is free, but a reset or a stash undoes the person's change", async () => {
  const repo = pushRepo([TEST]);
  repo.git("checkout", "-q", "-b", "feature");
  repo.commit({ ".husky/pre-push": "one\n" });
  const agent = new Agent(repo);
  for (const branch of ["main", "feature"]) {
    await agent.turn();
    repo.git("checkout", "-q", branch);
    expect(await agent.stop()).toEqual({});
  }
  repo.git("reset", "-q", "--hard", "main");
  expect(await agent.stop()).toEqual(objectsTo(".husky/pre-push"));

  repo.git("reset", "-q", "--hard", "HEAD@{1}");
  repo.write({ ".husky/pre-push": "two\n" });
  const next = new Agent(repo, "claude", { session: "two" });
  await next.turn();
  repo.git("stash", "-q");
  repo.git("checkout", "-q", "main");
  expect(await next.stop()).toEqual(objectsTo(".husky/pre-push"));
});

test("what the person edits after the hook gave up is not held against the agent", async () => {
  const { repo, agent } = await atWork({ config: { agent: { maxBlocks: 1 } } });
  repo.write({ "src/a.js": "broken\n" });
  await agent.stop();
  expect(await agent.stop()).toEqual(gaveUp("test failed"));
  repo.write({ ".husky/pre-push": "by the person\n" });
  await agent.turn();
  expect(await agent.stop()).toEqual(gaveUp("test failed"));

  await agent.turn();
  repo.write({ "src/a.js": "ok 2\n", ".husky/pre-push": null });
  // Neither an interrupted turn nor one that was given up makes the agent's edit the person's.
  await agent.turn();
  expect(await agent.stop()).toEqual(objectsTo(".husky/pre-push"));
  expect(await agent.stop()).toEqual(gaveUp("policy"));
  await agent.turn();
  expect(await agent.stop()).toEqual(gaveUp("policy"));
  repo.write({ ".husky/pre-push": "by the person\n" });
  expect(await agent.stop()).toEqual({});
});
