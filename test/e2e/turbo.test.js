import { chmodSync } from "node:fs";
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
  packageFiles,
  rootManifest,
  threePackages,
  workspaceRepo,
} from "../rig/workspace.js";

const CHAINED = { build: { dependsOn: ["^build"] }, test: { dependsOn: ["^build"] } };

function turboRepo(tasks, files = {}) {
  return workspaceRepo({
    ...threePackages(),
    ...rootManifest({ packageManager: "npm@10.0.0", scripts: { test: "turbo run test" } }),
    "turbo.json": { globalPassThroughEnv: ["RAN"], tasks },
    ...files,
  });
}

/** Its cache holds a pass of every task, of which the gate knows nothing. */
async function warmRepo(tasks, files) {
  const repo = await turboRepo(tasks, files);
  await byHand(repo);
  return repo;
}

async function byHand(repo) {
  const { code, text } = await repo.spawn("turbo", ["run", "test"]).done;
  expect(code, text).toBe(0);
  repo.ran();
}

function leafWith(scripts) {
  return { "packages/leaf/package.json": { name: "leaf", version: "1.0.0", scripts } };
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

test("a task takes nothing from its tool's own cache", async () => {
  const rule = `{ create: (it) => ({ Program: (node) => require("./index.js") !== "ok" && it.report({ node, message: "bad" }) }) }`;
  const repo = await warmRepo(CHAINED, {
    ...leafWith({ test: "eslint --cache --cache-location dist/cache test.js" }),
    "packages/leaf/eslint.config.js": `module.exports = [{ plugins: { p: { rules: { r: ${rule} } } }, rules: { "p/r": 2 } }];`,
  });
  const { code, text } = await repo.write({ "packages/leaf/index.js": BROKEN }).run();
  expect([code, text]).toEqual([1, expect.stringContaining("p/r")]);
});

test("a task without ^ does not replay a dependant's pass", async () => {
  const repo = await turboRepo({ test: {} });
  expect((await outcome(repo))[0]).toBe(0);
  repo.write({ "packages/leaf/extra.js": BROKEN });
  expect(await outcome(repo)).toEqual([1, "app", "leaf"]);
});

test("a change that the keys cover is replayed, in a dependency and at the root too", async () => {
  const repo = await turboRepo(CHAINED, {
    "turbo.json": {
      globalPassThroughEnv: ["RAN"],
      globalDependencies: ["shared.js"],
      tasks: CHAINED,
    },
  });
  await byHand(repo.write({ "packages/leaf/extra.js": edited(1), "shared.js": edited(1) }));
  const replayed = await outcome(repo);
  expect(replayed).toEqual([0]);
  expect(replayed.text).toMatch(/3 cached, 3 total/);
});

const NARROW = { test: { inputs: ["test.js"] } };

test.for([
  [
    "inputs from another package's turbo.json",
    { test: {} },
    {
      "packages/cfg/package.json": { name: "cfg", version: "1.0.0" },
      "packages/cfg/turbo.json": { extends: ["//"], tasks: NARROW },
      "packages/solo/turbo.json": { extends: ["//", "cfg"] },
    },
  ],
  ["inputs in object form", { test: { inputs: [{ mode: "startup", globs: ["test.js"] }] } }],
  ["inputs that are hashed late", { test: { inputs: [{ mode: "jit", globs: ["test.js"] }] } }],
])("%s hide no break", async ([, tasks, files]) => {
  const repo = await warmRepo(tasks, files);
  repo.write({ "packages/solo/index.js": BROKEN });
  expect(await outcome(repo)).toEqual([1, "solo"]);
});

test("a deleted file that the key missed hides no break", async () => {
  const repo = await warmRepo(NARROW);
  repo.write({ "packages/solo/index.js": null });
  expect(await outcome(repo)).toEqual([1, "solo"]);
});

test.skipIf(process.platform === "win32")("a file's mode hides no break", async () => {
  const repo = await turboRepo(CHAINED, {
    ...leafWith({ test: "./run" }),
    "packages/leaf/run": "#!/bin/sh\n",
  });
  chmodSync(repo.path("packages/leaf/run"), 0o755);
  repo.commit();
  repo.git("push", "-q");
  await byHand(repo);
  chmodSync(repo.path("packages/leaf/run"), 0o644);
  expect((await outcome(repo)).text).toMatch(/Failed: +leaf#test/);
});

test("a build whose key misses the change is not replayed for a test whose key has it", async () => {
  const repo = await warmRepo(
    { build: { inputs: ["index.js"], outputs: ["dist/**"] }, test: { dependsOn: ["build"] } },
    {
      ...leafWith({ build: "mkdir -p dist && cp source.js dist", test: "node test.js" }),
      "packages/leaf/index.js": 'module.exports = require("./dist/source.js");\n',
      "packages/leaf/source.js": OK,
    },
  );
  repo.write({ "packages/leaf/source.js": BROKEN });
  expect((await outcome(repo)).text).toMatch(/Failed: +leaf#test/);
});

test("a pass that needed an edit outside the key is not replayed without that edit", async () => {
  const repo = await turboRepo(CHAINED, { "flag.js": BROKEN });
  const needsFlag = { "packages/solo/index.js": 'module.exports = require("../../flag.js");\n' };
  expect((await outcome(repo.write({ ...needsFlag, "flag.js": OK })))[0]).toBe(0);
  repo.git("checkout", "-q", ".");
  expect((await outcome(repo))[0]).toBe(0);
  expect(await outcome(repo.write(needsFlag))).toEqual([1, "solo"]);
});

test("nor is one from a run in which another task failed", async () => {
  const repo = await turboRepo(
    { test: {}, "app#test": { dependsOn: ["solo#test"] } },
    { "flag.js": BROKEN },
  );
  repo.write({
    "flag.js": OK,
    "packages/solo/index.js": 'module.exports = require("../../flag.js");\n',
    "packages/app/index.js": BROKEN,
  });
  expect((await outcome(repo)).text).toMatch(/Failed: +app#test/);
  repo.git("checkout", "-q", "flag.js", "packages/app");
  expect(await outcome(repo)).toEqual([1, "solo"]);
});

test("a package that only turbo knows to read the change is checked", async () => {
  const inputs = ["$TURBO_DEFAULT$", "$TURBO_ROOT$/packages/leaf/extra.js"];
  const repo = await turboRepo({ ...CHAINED, "solo#test": { inputs } });
  repo.write({ "packages/leaf/extra.js": edited(1) });
  expect(await outcome(repo)).toEqual([0, "app", "leaf", "solo"]);
});

test("a change that no task concerns is skipped, not passed, and turbo is asked once", async () => {
  const repo = await turboRepo({ test: {} }, packageFiles("site", OK, { scripts: {} }));
  repo.write({ "packages/site/index.js": edited(1) });
  expect(await repo.json()).toMatchObject({ outcome: "skipped", checks: [{ status: "skipped" }] });
  expect(await outcome(repo, "status")).toEqual([0]);
});

test("the root's own task runs for a change in any package", async () => {
  const repo = await turboRepo(
    { audit: {}, "//#audit": { inputs: ["shared.js"] } },
    {
      ...rootManifest({ packageManager: "npm@10.0.0", scripts: { audit: 'echo root >> "$RAN"' } }),
      ...packageFiles("solo", OK, { scripts: { audit: "node test.js" } }),
      "verify.config.json": {
        steps: [{ name: "audit", workspace: {} }],
        busy: { action: "run" },
        onBase: false,
      },
    },
  );
  expect(await outcome(repo)).toEqual([0, "root", "solo"]);
  expect(await outcome(repo.write({ "packages/leaf/index.js": edited(1) }))).toEqual([0, "root"]);
});

test("trustCache keeps the cache in use for a change that the keys miss", async () => {
  const steps = [{ name: "test", workspace: { trustCache: true } }];
  const repo = await warmRepo(CHAINED, {
    "verify.config.json": { steps, busy: { action: "run" }, onBase: false },
  });
  expect(await outcome(repo.write({ "shared.js": edited(1) }))).toEqual([0]);
});

test("a private checkout replays no pass that a working tree made with an ignored file", async () => {
  const repo = addHook(await turboRepo(CHAINED));
  repo.env.TURBO_CACHE_DIR = tempDir();
  repo.write({ "packages/solo/dist/index.js": OK });
  repo.commit({ "packages/solo/index.js": 'module.exports = require("./dist");\n' });
  await byHand(repo);
  repo.write({ "packages/solo/test.js": "" });
  expect((await repo.push()).text).toMatch(/private checkout.*Failed: +solo#test/s);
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
