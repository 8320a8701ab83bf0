import { expect, test } from "vitest";
import { configOf, GatedRepo, gatedRepo, noted } from "../rig/gate.js";
import { tempDir, tempRepo } from "../rig/repo.js";

async function expectRefusal(repo, args, code, message) {
  const plain = await repo.run(args);
  expect(plain).toMatchObject({ code, stdout: "" });
  expect(plain.stderr).toMatch(message);
  expect(plain.stderr).toContain("Next: ");
  expect(plain.stderr).not.toMatch(/^\s+at /m);
  expect(await repo.json(args)).toMatchObject({
    schema: 1,
    outcome: "error",
    exitCode: code,
    code,
  });
  expect(repo.ran()).toEqual([]);
}

test.each([[[]], [["plan"]], [["status"]]])("verify %j outside a repository", (args) =>
  expectRefusal(new GatedRepo(tempDir()), args, 78, /not in .* a git repository/),
);

test.each([
  [["--al"], /Unknown flag --al.*"--all"/],
  [["paln"], /Unknown command "paln".*"plan"/],
  [["plan", "extra"], /Unexpected argument "extra"/],
  [["--only", "tset"], /"tset".*"test"/],
  [["--only", ""], /--only needs/],
  [["--base"], /--base/],
  [["--base", "nowhere"], /--base nowhere is not/],
  [["--base=--output=x"], /is not a branch/],
  [["--timeout", "10"], /--timeout takes a duration/],
  [["--if-busy", "later"], /wait, defer or run/],
  [["--cwd", "nowhere"], /not a folder/],
])("verify %j is wrong usage", (args, message) =>
  expectRefusal(gatedRepo([noted("test")]), args, 64, message),
);

test.each([
  ['{\n  "steps": [}', /verify\.config\.json:2:13/],
  ["[]", /must hold an object/],
  [{ stpes: [] }, /unknown key "stpes".*"steps"/],
  [{ steps: [{ name: "a", rnu: "x" }] }, /unknown key "rnu" in steps\[0\].*"run"/],
  [
    { steps: [{ name: "a", parallel: [{ name: "b", run: "x", expect: { ouput: "" } }] }] },
    /"output"/,
  ],
  [{ steps: [{ run: "x" }] }, /steps\[0\] needs "name"/],
  [{ steps: [{ name: "a" }] }, /neither "run" nor "fix"/],
  [{ steps: [{ name: "a", run: " " }] }, /must not be empty/],
  [{ steps: [noted("a"), noted("a")] }, /two checks are named "a"/],
  [{ steps: [{ ...noted("a"), parallel: [noted("b")] }] }, /not a mix/],
  [{ steps: [noted("a", "true", { expect: { output: "(" } })] }, /regular expression/],
  [{ steps: [noted("a", "true", { paths: "src" })] }, /paths must be a list/],
  [{ timeout: 30 }, /timeout must be a duration/],
  [{ steps: [] }, /No checks were found/],
  [{}, /No checks were found/],
])("the config %j is refused", (config, message) =>
  expectRefusal(new GatedRepo(tempRepo({ "verify.config.json": config }).dir), [], 78, message),
);

test("a missing --config file is refused", () =>
  expectRefusal(gatedRepo([noted("test")]), ["--config", "other.json"], 78, /no config file/));

test("dependencies that are not installed are named, with the install command", async () => {
  const manifest = { scripts: { test: "ava" }, devDependencies: { ava: "6" }, verify: configOf() };
  const repo = new GatedRepo(tempRepo({ "package.json": manifest }).dir);
  const { code, stderr } = await repo.run();
  expect(code).toBe(69);
  expect(stderr).toMatch(/not installed[\s\S]*npm (install|ci)/);
});

test("a config with a BOM, CRLF, comments and trailing commas reads like a clean one", async () => {
  const text = `\uFEFF{\r\n  // the gate\r\n  "steps": [${JSON.stringify(noted("test"))},],\r\n}\r\n`;
  const repo = new GatedRepo(tempRepo({ "verify.config.json": text }).dir);
  expect((await repo.run(["--if-busy", "run"])).code).toBe(0);
  expect(repo.ran()).toEqual(["test"]);
});
