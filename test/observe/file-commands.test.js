import { expect, test } from "vitest";
import { useRecorder } from "../rig/observed.js";

const { project, observe } = useRecorder();
const FILES = {
  "look.js": 'try { require("fs").readFileSync("dist/a.txt"); } catch {}',
  "src/a.txt": "",
  "src/deep/b.txt": "",
  "dist/a.txt": "",
};
const CHANGED = "it reads dist/a.txt, which the run changes";

test.for([
  ["rm -rf dist && mkdir -p dist && cp src/*.txt dist && node look.js", ["src/a.txt"]],
  [
    "rm -rf dist && cp -r src dist && chmod +x dist/a.txt && node look.js",
    ["src/a.txt", "src/deep/b.txt"],
  ],
  ["node look.js && rm -rf dist", CHANGED],
  ["cp dist/a.txt b.txt && rm -rf dist", CHANGED],
  ['[ -n "$UNSET" ] && rm -rf dist; node look.js', CHANGED],
  ["cp src/a.txt dist && node look.js", CHANGED],
  ["node look.js {a,b}", ["dist/a.txt"]],
  ["rm -rf {dist,b}", "its shell line has the path {dist,b}"],
  ["rm -r dist", "it starts rm"],
  ["rm -f dist/*.txt", "it starts rm"],
  ["cp -n src/a.txt dist", "it starts cp"],
])("%s", async ([line, expected]) => {
  const { status, text, shared } = await observe(project(FILES), line);
  expect(status, text).toBe(0);
  expect(shared.blind ?? shared.read.filter((it) => it.endsWith(".txt"))).toEqual(expected);
});

test.for(["rm -rf dist/b && cp -r src dist/b", "echo > dist/b"])(
  "%s needs the folder above",
  async (line) => {
    expect((await observe(project(FILES), line)).shared.stat).toContain("dist");
  },
);
