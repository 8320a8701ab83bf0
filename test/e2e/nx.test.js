import { expect, test } from "vitest";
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

function nxRepo(files, test = {}) {
  const config = {
    analytics: false,
    neverConnectToCloud: true,
    targetDefaults: { test: { cache: true, ...test } },
  };
  return workspaceRepo({ ...rootManifest(), ...files, "nx.json": config });
}

test("a leaf's change checks it and its dependants, and a shared one really runs all", async () => {
  const repo = await nxRepo(threePackages());
  repo.write({ "packages/leaf/untracked.js": "" });
  const narrowed = await outcome(repo);
  expect(narrowed, narrowed.text).toEqual([0, "app", "leaf"]);
  expect(narrowed.text).toContain("nx affected");
  expect(await outcome(repo, "--all")).toEqual([0, "solo"]);
  repo.write({ "packages/leaf/extra.js": null });
  expect(await outcome(repo)).toEqual([1, "app", "leaf"]);
  repo.write({ "packages/leaf/extra.js": OK, "shared.js": BROKEN });
  expect(await outcome(repo)).toEqual([1, "app", "leaf", "solo"]);
});

test("inputs without ^ do not hide a broken dependant", async () => {
  const repo = await nxRepo(threePackages(), { inputs: ["default"] });
  expect((await outcome(repo))[0]).toBe(0);
  repo.write({ "packages/leaf/extra.js": BROKEN });
  expect(await outcome(repo)).toEqual([1, "app", "leaf"]);
});

test("bare projects follow implicit dependencies and imports, and the root's target runs", async () => {
  const project = (name, fields) => ({
    [`libs/${name}/project.json`]: {
      name,
      targets: { test: { command: `echo ${name} >> "$RAN" && node libs/${name}/index.js` } },
      ...fields,
    },
    [`libs/${name}/index.js`]: OK,
  });
  const { ".gitignore": ignored, "verify.config.json": config } = threePackages();
  const repo = await nxRepo({
    ...rootManifest({
      workspaces: undefined,
      nx: { targets: { test: { command: 'echo root >> "$RAN"' } } },
    }),
    ".gitignore": ignored,
    "verify.config.json": config,
    ...project("core"),
    ...project("implied", { implicitDependencies: ["core"] }),
    ...project("apart"),
    ...project("importer"),
    "libs/importer/index.js": 'require("../core/index.js");\n',
  });
  repo.write({ "libs/core/index.js": edited(1) });
  expect(await outcome(repo)).toEqual([0, "core", "implied", "importer", "root"]);
});

test("a target that only a plugin might infer fails if Nx runs nothing", async () => {
  const plugin = `exports.createNodes = exports.createNodesV2 = ["packages/*/index.js", (files) => files.map((file) => {
    const root = require("node:path").dirname(file);
    return [file, { projects: { [root]: { targets: { audit: { command: 'echo audit >> "$RAN"' } } } } }];
  })];`;
  const steps = ["audit", "typo"].map((name) => ({ name, workspace: { scripts: [name] } }));
  const repo = await workspaceRepo({
    ...rootManifest(),
    ...packageFiles("leaf"),
    ".gitignore": "node_modules\n.nx\n",
    "plugin.js": plugin,
    "nx.json": { analytics: false, neverConnectToCloud: true, plugins: ["./plugin.js"] },
    "verify.config.json": { steps, busy: { action: "run" } },
  });
  const result = await outcome(repo);
  expect(result, result.text).toEqual([1, "audit"]);
  expect(result.text).toMatch(/typo failed.*its output does not match/);
});
