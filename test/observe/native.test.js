import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { useRecorder } from "../rig/observed.js";

const { project, observe } = useRecorder();

test("ruff is asked what it read", async (context) => {
  needProgram(context, "ruff");
  const root = project({
    "ruff.toml": 'extend = "base.toml"\nexclude = ["old"]',
    "base.toml": "",
    "src/a.py": "import lib.inner\n\nprint(lib.inner)\n",
    "old/b.py": "",
    "README.md": "",
    "notes.txt": "",
  });
  const check = await observe(root, "ruff check .");
  expect([check.status, check.shared.blind], check.text).toEqual([0, undefined]);
  expect(check.shared.read).toEqual(["base.toml", "ruff.toml", "src/a.py"]);
  expect(check.shared.resolve).toEqual(expect.arrayContaining(["lib", "src/lib", "src/__init__"]));
  expect(check.shared.search).toContain("src");
  expect((await observe(root, "ruff format --check")).shared.read).toContain("README.md");
  expect((await observe(root, "ruff format")).shared.blind).toBe("it starts ruff format");
});

test("the native tsc is asked what it read, unless it emits among the sources", async () => {
  const root = project({
    "tsconfig.json": '{ "extends": "./base", "include": ["src"] }',
    "base.json": '{ "compilerOptions": { "types": [], "lib": ["es5"], "rootDir": "." } }',
    "src/a.ts": 'import "../lib/b";',
    "lib/b.ts": "",
    "lib/unused.ts": "",
  });
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  const { status, text, shared } = await observe(root, "node_modules/.bin/tsc --noEmit >/dev/null");
  expect([status, shared.blind], text).toEqual([0, undefined]);
  expect(shared.read).toEqual(expect.arrayContaining(["base.json", "lib/b.ts", "src/a.ts"]));
  expect(shared.read).not.toContain("lib/unused.ts");
  expect(shared.resolve).toContain("lib/b");
  expect((await observe(root, "node_modules/.bin/tsc")).shared.blind).toBe("it starts tsc");
});

test.for(["tsc", "tsc -b"])(
  "what the native %s has emitted is no input of the tests after it",
  async (line) => {
    const root = project({
      "tsconfig.json":
        '{ "compilerOptions": { "types": [], "lib": ["es5"], "outDir": "out", "module": "node16" } }',
      "a.test.ts": 'import "./b.js";',
      "b.ts": "",
      "out/b.js": "",
      "out/old.test.js": "",
    });
    symlinkSync(resolve("node_modules"), join(root, "node_modules"));
    const { status, text, shared, files } = await observe(
      root,
      `node_modules/.bin/${line} && node --test out/*.test.js`,
    );
    expect([status, shared.blind], text).toEqual([0, undefined]);
    expect(shared.read).toEqual(expect.arrayContaining(["a.test.ts", "b.ts"]));
    expect(files["out/a.test.js"].read).toEqual([]);
    expect(files["out/old.test.js"].read).toContain("out/old.test.js");
  },
);
