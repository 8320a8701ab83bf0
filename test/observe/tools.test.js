// The recorder inside real launchers, loaders and linters.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { useRecorder } from "../rig/observed.js";
import { installTools } from "../rig/tools.js";

const { project, observe } = useRecorder();
const installed = dirname(await installTools());

function run(files, line) {
  const root = project(files);
  symlinkSync(installed, join(root, "node_modules"));
  return observe(root, line);
}

test.for(["pnpm", "yarn/bin/yarn.js"])(
  "%s and tsx hide nothing of a test file",
  async (manager) => {
    const program = manager === "pnpm" ? "node_modules/.bin/pnpm" : `node_modules/${manager}`;
    const { status, text, shared, files } = await run(
      {
        "package.json": JSON.stringify({ scripts: { test: "tsx --test a.test.ts" } }),
        // New text, so that tsx has to start esbuild.
        "a.test.ts": `import "./b"; // ${Math.random()}`,
        "b/index.ts": "export const b: number = 1",
      },
      `${program} run test`,
    );
    expect(status, text).toBe(0);
    expect(shared.blind).toBeUndefined();
    expect(files["a.test.ts"]).toMatchObject({ passed: true, blind: undefined });
    expect(files["a.test.ts"].read).toContain("b/index.ts");
    expect(files["a.test.ts"].resolve).toContain("b");
  },
);

test.for(['(await import("esbuild")).build', 'require("esbuild").buildSync'])(
  "%s tells what it read and wrote",
  async (build) => {
    const options = `{ entryPoints: ["src/a.js"], bundle: true, alias: { at: "./linked" }, inject: ["shim.js"], outfile: "out/a.js", logLevel: "silent" }`;
    const script = `const fs = require("fs"); fs.rmSync("old", { recursive: true, force: true });
    (async () => ${build}(${options}))().then(({ metafile }) => {
      require("assert").equal(metafile, undefined);
      fs.writeFileSync("out/b.js", fs.readFileSync("out/a.js"));
    });`;
    const files = {
      "build.js": script,
      "tsconfig.json": '{ "extends": "./base.json" }',
      "base.json": '{ "compilerOptions": { "paths": { "~/*": ["./local/*", "./lib/*"] } } }',
      "src/a.js":
        'import "./b"; import "~/c"; import "at/d"; try { require("./optional") } catch {}',
      "src/b/index.ts": "",
      "lib/c.js": "",
      "lib/unused.js": "",
      "linked/d.js": "",
      "shim.js": "",
      "out/a.js": "",
      "old/a.js": "",
    };
    const { status, text, shared } = await run(files, "node build.js");
    expect([status, shared.blind], text).toEqual([0, undefined]);
    expect(shared.read).toEqual(
      expect.arrayContaining(["base.json", "src/b/index.ts", "lib/c.js"]),
    );
    expect(shared.resolve).toEqual(expect.arrayContaining(["src/b", "src/optional", "local/c"]));
    expect(shared.stat).toEqual(expect.arrayContaining(["linked/d", "shim.js"]));
    const looked = [...shared.read, ...shared.stat, ...shared.list];
    expect(looked.filter((it) => /^(out|old)|unused/.test(it))).toEqual([]);

    const glob = { ...files, "src/a.js": 'import("./b/" + name + ".ts");' };
    expect((await run(glob, "node build.js")).shared.blind).toContain("which is a pattern");
  },
);

test("a linter is beside the runner, and a compiler that writes is not", async () => {
  const compilerOptions = { outDir: "out", lib: ["es5"], noCheck: true, types: [] };
  const { status, text, shared, calls } = await run(
    { "eslint.config.js": "module.exports = [{}]", "a.test.js": "", "lib/b.js": "" },
    "node_modules/.bin/eslint . && node --test a.test.js",
  );
  expect(status, text).toBe(0);
  const [beside] = Object.values(calls);
  expect(beside).toMatchObject({ search: [".", "lib"], list: [], blind: undefined });
  expect(beside.read).toContain("lib/b.js");
  expect(shared.read).not.toContain("lib/b.js");

  const built = await run(
    {
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      "b.ts": "",
      "a.test.js": `require("./out/b.js"); require("fs").readdirSync("out");`,
    },
    "node_modules/typescript/bin/tsc && node --test a.test.js",
  );
  expect(built.status, built.text).toBe(0);
  expect(built.shared.read).toContain("b.ts");
  expect(built.files["a.test.js"].read).not.toContain("out/b.js");
  expect(built.files["a.test.js"].usesBuild).toBe(true);
});

const TSC = "node_modules/typescript/bin/tsc";
const tsconfig = (options) =>
  JSON.stringify({ compilerOptions: { lib: ["es5"], noCheck: true, types: [], ...options } });

test.for([
  ["npm test", TSC, 1],
  ["npm test", `${TSC} | node a.js`, 0],
  ["npm test", `node -e 'child_process.execSync("${TSC}", { stdio: "inherit" })'`, 0],
  ["node_modules/.bin/pnpm --config.shell-emulator=true test", `node ${TSC} | node a.js`, 0],
])("%s as %s has %i calls that may be left out", async ([line, script, count]) => {
  const { status, text, calls } = await run(
    {
      "package.json": JSON.stringify({ scripts: { test: script } }),
      "tsconfig.json": tsconfig({ noEmit: true }),
      "a.js": "process.stdin.resume()",
      "b.ts": "",
    },
    line,
  );
  expect([status, Object.keys(calls).length], text).toEqual([0, count]);
});

test.for(["../outside", ".nyc_output"])(
  "every test depends on what is compiled to %s",
  async (outDir) => {
    const files = { "tsconfig.json": tsconfig({ outDir }), "b.ts": "", "a.test.js": "" };
    const { shared, calls } = await run(files, `${TSC} && node --test`);
    expect([shared.read.includes("b.ts"), calls]).toEqual([true, {}]);
  },
);

test("what a test reads counts, though it was compiled into a cache", async () => {
  const path = ".nyc_output/a.test.js";
  const { status, shared, files } = await run(
    { [path]: 'require("fs").readFileSync("data.json");', "data.json": "" },
    `node --test ${path}`,
  );
  expect([status, files]).toEqual([0, {}]);
  expect(shared.read).toContain("data.json");
});

test("what a linter's plugin finds with the native resolver is an input", async () => {
  const config = `const { ResolverFactory } = require("unrs-resolver");
    const resolver = new ResolverFactory({ alias: { at: [__dirname + "/dist"] }, tsconfig: { configFile: __dirname + "/base.json" } });
    for (const name of ["at/b", "./c"]) resolver.sync(__dirname, name);
    module.exports = [];`;
  const files = { "eslint.config.cjs": config, "base.json": "{}", "a.js": "", "dist/b.js": "" };
  const { status, text, calls } = await run(files, "node_modules/.bin/eslint a.js");
  const [seen] = Object.values(calls);
  expect([status, seen.blind], text).toEqual([0, undefined]);
  expect(seen.stat).toEqual(expect.arrayContaining(["dist/b.js", "c"]));
  expect(seen.read).toContain("base.json");
});
