// What real package managers install is proven to be the lockfile's, and nothing else is.
import { existsSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { noted } from "../rig/gate.js";
import { ifThorough } from "../rig/needs.js";
import { checkoutsOf, pushRepo } from "../rig/push.js";
import { startRegistry } from "../rig/registry.js";
import { installTools } from "../rig/tools.js";

const version = "1.0.0";
const registry = await startRegistry([
  { name: "leaf", version: "0.1.0" },
  { name: "leaf", version },
  { name: "leaf", version: "2.0.0" },
  { name: "extra", version },
  { name: "deep", version },
  { name: "other-system", version, os: ["aix"], dependencies: { "its-helper": "^1.0.0" } },
  { name: "its-helper", version, dependencies: { leaf: "0.1.0" } },
  { name: "plugin", version, peerDependencies: { leaf: "*" } },
  {
    name: "@scope/tool",
    version,
    bin: { tool: "index.js" },
    dependencies: { leaf: "^1.0.0", deep: "*" },
    optionalDependencies: { "other-system": "^1.0.0" },
  },
]);
afterAll(registry.close);

const tools = await installTools();
const BERRY = [process.execPath, join(tools, "../yarn-berry/bin/yarn.js")];
const berryFiles = (linker) => ({
  ".yarnrc.yml": `nodeLinker: ${linker}\nnpmRegistryServer: ${registry.url}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\nenableImmutableInstalls: false\n`,
  "yarn.lock": "",
});
const MANAGERS = [
  {
    name: "npm",
    command: ["npm"],
    production: ["install", "--omit=dev"],
    record: ".package-lock.json",
  },
  {
    name: "pnpm",
    command: ["pnpm"],
    own: "workspace:*",
    production: ["install", "--prod"],
    record: ".modules.yaml",
    files: {
      "pnpm-workspace.yaml":
        "packages: [packages/*]\nconfirmModulesPurge: false\npublicHoistPattern: [deep]\n",
    },
  },
  {
    name: "Yarn 1",
    command: ["yarn"],
    production: ["install", "--production"],
    record: ".yarn-integrity",
    files: { ".yarnrc": `registry "${registry.url}"\ndisable-self-update-check true\n` },
  },
  ...ifThorough({
    name: "Yarn 4",
    command: BERRY,
    own: "workspace:*",
    production: ["workspaces", "focus", "--all", "--production"],
    record: ".yarn-state.yml",
    files: berryFiles("node-modules"),
  }),
  {
    name: "Yarn 4 with Plug'n'Play",
    command: BERRY,
    own: "workspace:*",
    production: ["workspaces", "focus", "--all", "--production"],
    files: berryFiles("pnp"),
  },
];

const member = (its) => ({
  "packages/member/package.json": { name: "member", version: its, dependencies: { leaf: version } },
});

test.for(MANAGERS)("$name", async ({ command, own, production, files, record }) => {
  const dependencies = { leaf: "2.0.0", plugin: "^1.0.0", member: own ?? version };
  const manifest = (changes) => ({
    "package.json": {
      name: "app",
      private: true,
      workspaces: ["packages/*"],
      dependencies: { ...dependencies, ...changes },
      devDependencies: { "@scope/tool": "^1.0.0", renamed: "npm:leaf@^1.0.0" },
    },
  });
  const repo = pushRepo([noted("test")], {
    files: {
      ...files,
      ...manifest(),
      ...member(version),
      ".npmrc": `registry=${registry.url}\n`,
      ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
    },
  });
  repo.env.PATH = `${tools}${delimiter}${repo.env.PATH}`;
  repo.env.HOME = repo.outside;
  repo.env.npm_config_registry = registry.url;
  async function manager(...args) {
    const { code, text } = await repo.spawn(command[0], [...command.slice(1), ...args]).done;
    expect(code, text).toBe(0);
  }
  async function expectPlace(place, when) {
    const status = await repo.json(["status"]);
    expect(status.push.place, `${when}: ${status.push.reason}`).toBe(place);
  }
  const proven = (when) => expectPlace("working tree", when);
  const doubted = (when) => expectPlace("checkout", when);

  await manager("install");
  repo.commit();
  repo.git("push", "-q", "--no-verify");
  repo.commit({ "src/b.js": "" });
  const { code, text } = await repo.run();
  expect(code, text).toBe(0);
  expect([(await repo.push()).code, repo.ran(), checkoutsOf(repo)]).toEqual([0, ["test"], []]);
  const good = repo.commit({ "src/c.js": "" });
  await proven("fresh");

  repo.commit(manifest({ plugin: undefined }));
  await doubted("a dependency that only the lockfile has");
  repo.commit(manifest({ leaf: ">=2" }));
  await doubted("a range that the lockfile lacks");

  if (!own) {
    repo.commit({ ...manifest(), ...member("2.0.0") });
    await doubted("a member that no longer fits its range");
    repo.write(member(version));
  }

  repo.write(manifest({ extra: version }));
  await manager("install");
  repo.commit();
  await proven("an added dependency");
  repo.git("reset", "-q", "--hard", good);
  await doubted("another branch's install");
  await manager(...production);
  await doubted("no dev dependencies");
  await manager("install");
  await proven("installed again");
  if (!record) return;

  repo.write({ "node_modules/extra/index.js": "" });
  await doubted("a package put there by hand");
  await manager("install");
  if (existsSync(repo.path("node_modules/extra"))) await doubted("one that an install has left");
  repo.git("clean", "-qfdx", "node_modules/extra");
  await proven("with that gone");

  repo.commit({
    ...manifest({ local: "file:local" }),
    "local/package.json": { name: "local", version },
  });
  await manager("install");
  repo.commit({ "local/index.js": "" });
  const isLinked = existsSync(repo.path("node_modules/local/index.js"));
  await (isLinked ? proven : doubted)("a folder's package that has changed");
  repo.git("reset", "-q", "--hard", good);
  await manager("install");
  await proven("without that package");

  const postdate = (path, seconds) => {
    const time = Date.now() / 1000 + seconds;
    utimesSync(repo.path(`node_modules/${path}`), time, time);
  };
  repo.write({ "node_modules/leaf/index.js": "edited" });
  await doubted("an edited file");
  // As if the edit came a minute after one install, and a minute before the next.
  postdate("leaf/index.js", 60);
  await manager("install");
  postdate(record, 120);
  const isLeft = repo.read("node_modules/leaf/index.js") === "edited";
  await (isLeft ? doubted : proven)("an install after the edit");
});

test.for([...ifThorough("package-lock=false"), ""])(
  "with no lockfile in git, and the setting %j",
  async (setting) => {
    const repo = pushRepo([noted("test")], {
      files: {
        "package.json": { name: "app", dependencies: { leaf: "*" } },
        ".npmrc": `registry=${registry.url}\n${setting}\n`,
        ".gitignore": "node_modules\npackage-lock.json\n",
      },
    });
    Object.assign(repo.env, { HOME: repo.outside, npm_config_registry: registry.url });
    const npm = async (...args) => expect((await repo.spawn("npm", args).done).code).toBe(0);
    async function placeAfter(file) {
      repo.commit({ [file]: "" });
      return (await repo.json(["status"])).push.place;
    }
    async function runsByHandAndAtPush() {
      expect([(await repo.run(["--all"])).code, (await repo.push()).code]).toEqual([0, 0]);
      return repo.ran();
    }
    await npm("install");
    expect(await placeAfter("src/b.js")).toBe("checkout");
    expect(await runsByHandAndAtPush()).toEqual(["test"]);
    expect(await placeAfter("src/c.js")).toBe("working tree");
    await npm("install", "leaf@1.0.0");
    repo.git("checkout", "package.json");
    await npm("install");
    expect(await placeAfter("src/d.js")).toBe("checkout");
    expect(await runsByHandAndAtPush()).toEqual(["test", "test"]);
  },
);

test("with no lockfile, a kept checkout gets what a wider range brings", async () => {
  const repo = pushRepo([{ name: "test", run: "grep 1.0.0 node_modules/leaf/index.js" }], {
    files: { ".npmrc": `registry=${registry.url}\n`, ".gitignore": "node_modules\n" },
    config: { onBase: false },
  });
  Object.assign(repo.env, { HOME: repo.outside, npm_config_registry: registry.url });
  const pushWith = async (leaf) => {
    repo.commit({ "package.json": { name: "app", dependencies: { leaf } } });
    return (await repo.push()).code;
  };
  expect([await pushWith("^1.0.0"), await pushWith("*")]).toEqual([0, 1]);
});
