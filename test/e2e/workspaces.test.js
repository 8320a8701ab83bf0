import { expect, test } from "vitest";
import { GatedRepo, statuses } from "../rig/gate.js";
import { ifThorough } from "../rig/needs.js";
import { addHook } from "../rig/push.js";
import { tempRepo } from "../rig/repo.js";
import {
  BROKEN,
  edited,
  OK,
  outcome,
  packageFiles,
  rootManifest,
  threePackages,
  workspaceRepo,
} from "../rig/workspace.js";

const MANAGERS = {
  npm: { ...threePackages(), ...rootManifest({ scripts: { test: "npm test --workspaces" } }) },
  yarn: { ...threePackages(), ...rootManifest({ scripts: { test: "yarn workspaces run test" } }) },
  pnpm: {
    ...threePackages("workspace:*"),
    ...rootManifest({ workspaces: undefined, scripts: { test: "pnpm -r test" } }),
    ...packageFiles("template", BROKEN),
    "pnpm-workspace.yaml": "packages:\r\n  - 'packages/*' # all\r\n  - '!packages/template'\r\n",
  },
};

test.for(["npm", "pnpm", ...ifThorough("yarn")])(
  "%s: a leaf's change checks it and its dependants",
  async (manager) => {
    const repo = await workspaceRepo(MANAGERS[manager], manager);
    repo.write({ "packages/leaf/README.md": "# Leaf\n" });
    expect(await outcome(repo)).toEqual([0]);
    repo.write({ "packages/leaf/index.js": edited(1) });
    expect(await outcome(repo)).toEqual([0, "app", "leaf"]);
    expect(await outcome(repo, "--all")).toEqual([0, "solo"]);
    repo.write({ "packages/leaf/extra.js": BROKEN });
    const verdict = await repo.json();
    expect(statuses(verdict)).toEqual({
      "leaf#test": "cached",
      "app#test": "failed",
      "solo#test": "skipped",
    });
    expect(verdict.checks[0].command).toMatch(new RegExp(`^${manager} `));
    repo.ran();
    repo.write({ "packages/leaf/extra.js": edited(3), "shared.js": edited(2) });
    expect(await outcome(repo)).toEqual([0, "app", "solo"]);
  },
);

test("a push shares each package's receipt, and checks the commit's packages", async () => {
  const repo = addHook(await workspaceRepo(MANAGERS.npm));
  repo.write({ "packages/leaf/index.js": edited(1) });
  expect(await outcome(repo, "--only", "leaf#test")).toEqual([0, "leaf"]);
  repo.commit();
  repo.write({ "packages/solo/index.js": BROKEN });
  expect((await repo.push()).code).toBe(0);
  expect(repo.ran()).toEqual(["app"]);

  repo.commit({ "packages/solo/index.js": OK, "packages/leaf/extra.js": BROKEN });
  repo.write({ "packages/leaf/extra.js": OK });
  const { code, text } = await repo.push();
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/private checkout.*app#test exited with 1/s),
  ]);
});

test("after init, the checks follow packages and dependencies as they come", async () => {
  const repo = await workspaceRepo(MANAGERS.npm);
  repo.write({ "verify.config.json": null });
  expect((await repo.run(["init"])).code).toBe(0);
  const scripts = { test: "node test.js", lint: "node --check index.js" };
  repo.commit(packageFiles("late", OK, { scripts, devDependencies: { solo: "*" } }));
  repo.write({ "packages/solo/index.js": edited(1) });
  const { checks } = await repo.json(["plan", "--base", "HEAD"]);
  const due = checks.filter(({ status }) => status === "pending").map(({ name }) => name);
  expect(due).toEqual(["late#lint", "solo#test", "late#test"]);
});

test("builds run in dependency order, and only for what a due check uses", async () => {
  const built = (name, source, fields) =>
    packageFiles(name, source, {
      main: "dist/index.js",
      scripts: { test: "node test.js", build: `echo build ${name} >> "$RAN" && node build.js` },
      ...fields,
    });
  const build = `const fs = require("node:fs");
fs.mkdirSync("dist", { recursive: true });
fs.writeFileSync("dist/index.js", "module.exports = " + JSON.stringify(require("./index.js")));`;
  const repo = await workspaceRepo({
    ...MANAGERS.npm,
    ...built("leaf", OK),
    ...built("solo", OK),
    ...built("mid", 'module.exports = require("leaf");', { dependencies: { leaf: "*" } }),
    ...packageFiles("app", 'module.exports = require("mid");', { dependencies: { mid: "*" } }),
    ...Object.fromEntries(["leaf", "solo", "mid"].map((it) => [`packages/${it}/build.js`, build])),
  });
  repo.write({ "packages/app/new.js": "" });
  expect((await repo.run()).code).toBe(0);
  expect(repo.ran()).toEqual(["build leaf", "build mid", "app"]);
  expect(await outcome(repo)).toEqual([0]);
});

test("of many packages a few run at once, none starts after a failure, and the table stays short", async () => {
  const names = Array.from({ length: 13 }, (_, at) => `p${100 + at}`);
  const note = (word) => `echo ${word} >> "$RAN"`;
  const scripts = {
    lint: `${note("start")}; sh ../../lint.sh; code=$?; ${note("end")}; exit $code`,
    test: "true",
  };
  const files = Object.assign({}, ...names.map((name) => packageFiles(name, OK, { scripts })));
  const config = { steps: [{ name: "lint", workspace: { jobs: 3 } }], busy: { action: "run" } };
  const all = { ...files, ...rootManifest(), "verify.config.json": config, "lint.sh": "exit 0" };
  const repo = new GatedRepo(tempRepo(all).dir);
  const { code, text } = await repo.run();
  expect(code).toBe(0);
  expect(text).toMatch(/passed +lint \(13 checks\)/);
  let running = 0;
  const levels = repo.ran().map((word) => (word === "start" ? ++running : --running));
  expect([levels.length, Math.max(...levels) <= 3]).toEqual([26, true]);

  repo.write({ "lint.sh": "exit 5" });
  expect((await repo.run()).code).toBe(5);
  expect(repo.ran().filter((word) => word === "start").length).toBeLessThanOrEqual(3);
});
