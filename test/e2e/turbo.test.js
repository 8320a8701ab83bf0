import { join } from "node:path";
import { expect, test } from "vitest";
import { GatedRepo, start } from "../rig/gate.js";
import { addHook } from "../rig/push.js";
import { tempDir } from "../rig/repo.js";
import { installTools } from "../rig/tools.js";
import {
  BROKEN,
  edited,
  equip,
  OK,
  outcome,
  rootManifest,
  threePackages,
  workspaceRepo,
} from "../rig/workspace.js";

const CHAINED = { build: { dependsOn: ["^build"] }, test: { dependsOn: ["^build"] } };

function turboRepo(tasks, more = {}) {
  return workspaceRepo({
    ...threePackages(),
    ...rootManifest({ packageManager: "npm@10.0.0", scripts: { test: "turbo run test" } }),
    "turbo.json": { globalPassThroughEnv: ["RAN"], tasks, ...more },
  });
}

test("a leaf's change checks it and its dependants, and the receipt claims no more", async () => {
  const repo = await turboRepo(CHAINED);
  repo.write({ "packages/leaf/untracked.js": "" });
  expect(await outcome(repo)).toEqual([0, "app", "leaf"]);
  expect((await repo.json()).checks).toMatchObject([
    { status: "cached", command: "turbo run test --filter=leaf --filter=app" },
  ]);
  expect(await outcome(repo, "status", "--all")).toEqual([1]);
  expect(await outcome(repo, "--fresh")).toEqual([0, "app", "leaf"]);
  expect(await outcome(repo, "--all")).toEqual([0, "solo"]);
  repo.git("mv", "packages/leaf/extra.js", "packages/leaf/moved.js");
  expect((await outcome(repo)).text).toMatch(/Failed: +app#test/);
});

test("a full run serves a narrowed one, and another base does not", async () => {
  const repo = addHook(await turboRepo(CHAINED));
  repo.commit({ "packages/solo/index.js": BROKEN });
  repo.write({ "packages/leaf/index.js": edited(1) });
  expect(await outcome(repo, "--base", "HEAD")).toEqual([0, "app", "leaf"]);
  expect(await outcome(repo)).toEqual([1, "solo"]);
  repo.write({ "packages/solo/index.js": OK });
  expect(await outcome(repo, "--all")).toEqual([0, "solo"]);
  repo.commit();
  expect((await repo.push()).text).toMatch(/passed on this content before/);
});

test("a shared file, which turbo does not hash, really runs everything", async () => {
  const repo = await turboRepo(CHAINED);
  expect(await outcome(repo)).toEqual([0, "app", "leaf", "solo"]);
  repo.write({ "shared.js": edited(1) });
  expect(await outcome(repo)).toEqual([0, "app", "leaf", "solo"]);
  // Once it is in the base, only the last pass tells that the cache is older.
  repo.commit({ "shared.js": BROKEN });
  repo.git("push", "-q");
  expect((await outcome(repo)).text).toMatch(/Failed: +solo#test/);
});

test("turbo replays no pass from before an ignored file changed, or a fresh run failed", async () => {
  const repo = await turboRepo(CHAINED);
  const reads = (name) => `require("node:fs").existsSync("../../${name}")`;
  repo.commit({
    ".gitignore": "node_modules\n.turbo\n.env\ndown\n",
    "packages/solo/index.js": `module.exports = ${reads(".env")} || ${reads("down")} || "ok";`,
  });
  repo.git("push", "-q");
  expect(await outcome(repo)).toEqual([0, "app", "leaf", "solo"]);
  repo.write({ down: "" });
  expect((await outcome(repo, "--fresh"))[0]).toBe(1);
  expect((await outcome(repo)).text).toMatch(/Failed: +solo#test/);
  repo.write({ down: null });
  expect((await outcome(repo))[0]).toBe(0);
  expect((await repo.json(["plan"])).checks[0].command).toBe("turbo run test");
  repo.write({ ".env": "A=1\n", "packages/leaf/index.js": edited(1) });
  expect(await outcome(repo)).toEqual([0, "app", "leaf"]);
  expect((await outcome(repo, "--all")).text).toMatch(/Failed: +solo#test/);
});

test("a task without ^ does not replay a dependant's pass", async () => {
  const repo = await turboRepo({ test: {} });
  expect((await outcome(repo))[0]).toBe(0);
  repo.write({ "packages/leaf/extra.js": BROKEN });
  expect(await outcome(repo)).toEqual([1, "app", "leaf"]);
});

test("a private checkout runs the pushed commit through turbo", async () => {
  const repo = addHook(await turboRepo(CHAINED));
  repo.commit({ "packages/leaf/extra.js": BROKEN });
  repo.write({ "packages/leaf/extra.js": OK });
  const { code, text } = await repo.push();
  expect([code, text]).toEqual([1, expect.stringMatching(/private checkout.*Failed: +app#test/s)]);
  expect(repo.ran()).not.toContain("solo");
});

test("a second clone gets its results from a remote cache", async () => {
  const env = {
    HOST: "127.0.0.1",
    PORT: "0",
    TURBO_TOKEN: "for-the-test",
    STORAGE_PATH: tempDir(),
  };
  const server = start(join(await installTools(), "turborepo-remote-cache"), [], {
    env: { PATH: process.env.PATH, ...env, STORAGE_PATH_USE_TMP_FOLDER: "false" },
  });
  const address = /http:\/\/127\.0\.0\.1:\d+(?=")/;
  const [api] = address.exec(await server.printed(address));
  const remote = { TURBO_API: api, TURBO_TEAM: "team", TURBO_TOKEN: env.TURBO_TOKEN };

  const first = await turboRepo(CHAINED);
  const second = new GatedRepo(tempDir());
  second.git("clone", "-q", first.remote.dir, ".");
  await equip(second);
  for (const repo of [first, second]) {
    Object.assign(repo.env, remote);
    repo.write({ "packages/leaf/index.js": edited(1) });
  }
  expect(await outcome(first)).toEqual([0, "app", "leaf"]);
  const replayed = await outcome(second);
  expect(replayed).toEqual([0]);
  expect(replayed.text).toMatch(/2 cached, 2 total/);
});
