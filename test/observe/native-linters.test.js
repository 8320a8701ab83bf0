// What the gate takes Biome, oxlint and oxfmt to have read, held against their system calls.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { useRecorder } from "../rig/observed.js";
import { installTools } from "../rig/tools.js";

const { project, observe } = useRecorder();
const pinned = dirname(await installTools());
const BIOME = `${resolve("node_modules/.bin/biome")}`;
const [OXLINT, OXFMT] = ["oxlint", "oxfmt"].map((it) => join(pinned, ".bin", it));

function repository(files) {
  const root = project({
    "package.json": "{}\n",
    ".gitignore": "dist\n",
    "src/a.js": 'import { b } from "../dist/b.js";\n\nexport const a = b;\n',
    "dist/b.js": "export const b = 1;\n",
    "lib/c.js": "export const c = 1;\n",
    "README.md": "# Hi\n",
    ...files,
  });
  execFileSync("git", ["init", "-q", root]);
  return root;
}

const VCS = { enabled: true, clientKind: "git", useIgnoreFile: true };
const biome = (config) => ({ "biome.json": JSON.stringify({ vcs: VCS, ...config }) });
const rules = (correctness) => ({ linter: { rules: { correctness } } });

test.for([
  [`${BIOME} lint`, biome({ extends: ["./base.json"] }), "README.md"],
  [
    `${BIOME} check --error-on-warnings src`,
    biome(rules({ noUnusedImports: "error" })),
    "src/a.js",
  ],
  [`${BIOME} format dist`, { ".gitignore": "dist/*.js", "dist/.keep": "" }, "dist/b.js"],
  [`${OXLINT} --ignore-path lint.txt src`, { "lint.txt": "old.js" }, "lint.txt"],
  [`${OXLINT} -D correctness`, { ".oxlintrc.json": '{ "extends": ["./base.json"] }' }, "base.json"],
  [`${OXLINT} -c base.json src`, {}, "src/a.js"],
  [`${OXFMT} --check README.md "src/*.js"`, {}, "README.md"],
])("%s", async ([line, files, wanted], context) => {
  needProgram(context, "strace");
  const root = repository({ "base.json": "{}\n", ...files });
  const log = `${root}.strace`;
  const wrapper = ["strace", "-f", "-qq", "-e", "trace=openat", "-o", log];
  const { status, text, shared, calls } = await observe(root, line, { wrapper });
  expect([status, shared.blind], text).toEqual([0, undefined]);
  const [{ read }] = Object.values(calls);
  const opened = [...readFileSync(log, "utf8").matchAll(/openat\(AT_FDCWD, "([^"]+)"/g)]
    .map(([, path]) => relative(root, resolve(root, path)))
    .filter((it) => statSync(resolve(root, it), { throwIfNoEntry: false })?.isFile())
    // Settings are inputs of everything.
    .filter((it) => !/^(\.\.\/|\.git\/|\.gitignore$|package\.json$)/.test(it));
  expect(opened).toContain(wanted);
  expect(read).toEqual(expect.arrayContaining(opened));
  expect(read.includes("dist/b.js")).toBe(wanted === "dist/b.js");
});

test.for([
  [`${BIOME} lint`, biome({ linter: { domains: { project: "recommended" } } })],
  [`${BIOME} lint`, biome({ overrides: [rules({ noPrivateImports: "error" })] })],
  [`${BIOME} lint`, biome(rules("warn"))],
  [`${BIOME} format --write`, {}],
  [`${OXLINT} --import-plugin`, {}],
  [OXLINT, { "src/.oxlintrc.json": '{ "plugins": ["import"] }' }],
  [`${OXFMT} src`, {}],
])("one that may follow imports or write is blind: %s, %j", async ([line, files]) => {
  const { status, text, shared } = await observe(repository(files), line);
  expect([status, shared.blind], text).toEqual([0, expect.stringMatching(/^it starts /)]);
});

test("a link to a folder is blind, and the tests beside such a tool are not", async () => {
  const root = repository({ "a.test.js": "" });
  symlinkSync("../dist", join(root, "src/linked"));
  const { shared, beside, files } = await observe(root, `${BIOME} lint src && node --test`);
  expect([beside.blind, shared.blind]).toEqual(["it starts biome lint", undefined]);
  expect(files["a.test.js"].passed).toBe(true);
});
