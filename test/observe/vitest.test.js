import { dirname, resolve } from "node:path";
import { expect, test } from "vitest";
import { installTools } from "../rig/tools.js";
import { useTools } from "./rig.js";

const install = useTools(resolve("node_modules"));
const spec = (head, body = "") =>
  `import { expect, test, vi } from "vitest"; ${head}\ntest("it", async () => { ${body} });`;
const config = (test, head = "", more = "") =>
  `${head}\nexport default { test: ${test}, ${more} };`;
const [A, B, C] = ["a", "b", "c"].map((name) => `test/${name}.test.ts`);
const PLAIN = { [A]: spec(""), [B]: spec("") };

const FILES = {
  "package.json": `{ "type": "module" }`,
  "tsconfig.json": `{ "extends": "./conf/base.json" } // a comment`,
  "conf/base.json": "{}",
  "conf/name/index.ts": `export default "x";`,
  "conf/global.ts": `import "../src/global"; export default () => {};`,
  "conf/setup.ts": "",
  "conf/banner.txt": "",
  ".env": "VITE_A=$FILLED_IN",
  "vitest.config.ts": config(
    `{ setupFiles: "conf/setup.ts", globalSetup: "conf/global.ts", alias: { "@": process.cwd() + "/src" } }`,
    `import "./conf/name"; import fs from "node:fs"; let banner;`,
    `plugins: [{ name: "banner", transform(_, id) { if (id.endsWith("both.ts")) banner ??= fs.readFileSync("conf/banner.txt") } }]`,
  ),
  "src/global.ts": "",
  "src/both.ts": `import "@/deep"; export const all = import.meta.glob("./parts/*.ts");`,
  "src/deep/index.ts": "",
  "src/parts/one.ts": "",
  "src/types.ts": "export type T = 1;",
  "src/note.md": "note",
  "src/real.ts": "export default 1;",
  "src/__mocks__/real.ts": "export default 2;",
  "src/computed.ts": "",
  "test/__snapshots__/a.test.ts.snap":
    '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`it 1`] = `"note"`;\n',
  [A]: spec(
    `import "../src/both"; import note from "../src/note.md?raw"; import type { T } from "../src/types";`,
    "expect(note).toMatchSnapshot(); import.meta.env.VITE_ASKED;",
  ),
  [B]: spec(
    `import "../src/both"; import real from "../src/real"; vi.mock("../src/real");`,
    "expect(real).toBe(2)",
  ),
  [C]: spec(
    `const load = (name) => import(/* @vite-ignore */ ["..", "src", name].join("/"));`,
    `await load("computed"); await load("optional").catch(() => {});`,
  ),
};

test.each([
  ["forks", "this version", undefined],
  ["threads", "this version", undefined],
  ["forks", "version 2", dirname(await installTools())],
])("in %s of %s, each file has what was read for it", async (pool, _, modules) => {
  const seen = await install(FILES, modules)(`vitest run --pool ${pool}`);
  expect(seen, seen.text).toMatchObject({
    status: 0,
    blind: [],
    passed: [A, B, C],
    indivisible: undefined,
  });
  for (const [kind, name, ...who] of [
    ["read", A, A],
    ["read", "src/both.ts", A, B],
    ["resolve", "src/deep", A, B],
    ["list", "src/parts", A, B],
    ["read", "src/note.md", A],
    ["read", "test/__snapshots__/a.test.ts.snap", A],
    ["read", "src/types.ts"],
    ["read", "src/__mocks__/real.ts", B],
    ["read", "src/computed.ts", C],
    ["read", "conf/setup.ts", A, B, C],
    ["read", "conf/base.json", "shared"],
    ["read", "conf/name/index.ts", "shared"],
    ["resolve", "conf/name", "shared"],
    ["read", "conf/banner.txt", "shared"],
    ["read", "src/global.ts", "shared"],
    ["search", "test", "shared"],
    ["list", "."],
    ["variables", "VITE_ASKED", A],
    ["variables", "FILLED_IN", "shared"],
    ["variables", "UNASKED"],
  ])
    expect.soft(seen.who(kind, name), `${kind} ${name}`).toEqual(who);
  expect(seen.who("resolve", "src/optional").join()).toMatch(/shared|c\.test/);
});

test("leaves files out, and passes when none is left", async () => {
  const run = install({ ...PLAIN, [C]: "" });
  // A file without tests still fails.
  expect(await run("vitest run", [A])).toMatchObject({ status: 1, skipped: [A], passed: [B] });
  expect(await run("vitest run", [A, B, C])).toMatchObject({ status: 0, files: {}, blind: [] });
});

test("a file has passed only if it did in every project", async () => {
  const projects = ["1", "2"].map((name) => ({ test: { name, env: { WHICH: name } } }));
  const seen = await install({
    ...PLAIN,
    [B]: spec("", `expect(process.env.WHICH).toBe("1")`),
    "vitest.config.js": config(JSON.stringify({ projects })),
  })("vitest run");
  expect(seen).toMatchObject({ status: 1, passed: [A], blind: [] });
  expect(seen.who("read", B)).toEqual([B]);
});

test.each([
  [
    "a stray error",
    { [B]: spec("", "Promise.reject(1); await new Promise((it) => setTimeout(it))") },
  ],
  [
    "a failed teardown",
    {
      "vitest.config.js": config(`{ globalSetup: "global.js" }`),
      "global.js": "export function teardown() { process.exitCode = 1 }",
    },
  ],
])("after %s, no file has passed", async (_, files) => {
  expect(await install({ ...PLAIN, ...files })("vitest run")).toMatchObject({
    blind: [],
    status: 1,
    passed: [],
  });
});

test.each([
  ["--no-isolate", { indivisible: "its test files share a process", blind: [] }],
  ["--pool vmThreads", { indivisible: "its test files share a process", blind: [] }],
  ["--shard 1/2", { blind: expect.arrayContaining([expect.stringContaining("a share")]) }],
])("with %s, nothing is left out", async (option, expected) => {
  const seen = await install(PLAIN)(`vitest run ${option}`, [A]);
  expect(seen).toMatchObject({ status: 0, skipped: [], ...expected });
});

test("a config that takes the whole environment depends on it", async () => {
  const seen = await install({
    [A]: spec(""),
    "vitest.config.js": config(
      "{}",
      `import { loadEnv } from "vite"; loadEnv("test", ".", "").ABSENT;`,
    ),
  })("vitest run");
  expect(seen.shared.variables).toEqual(expect.arrayContaining(["UNASKED", "ABSENT"]));
});

test("a build in the global setup is blind, and a path of the tsconfig is tried", async () => {
  const seen = await install({
    [A]: spec(`const name = "~/x"; await import(name).catch(() => {});`),
    "tsconfig.json": `{ "compilerOptions": { "paths": { "~/*": ["./first/*", "./second/*"] } } }`,
    "second/x.ts": "",
    "vitest.config.js": config(
      `{ globalSetup: "global.js" }`,
      "",
      "resolve: { tsconfigPaths: true }",
    ),
    "global.js": `import { build } from "vite";
      export default () => build({ configFile: false, build: { write: false, ssr: "second/x.ts" } }).then(() => {});`,
  })("vitest run");
  expect(seen.shared.blind, seen.text).toBe("it builds with Rolldown");
  expect(seen.who("resolve", "first/x")).toEqual([A]);
});
