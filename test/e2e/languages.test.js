// Python, Rust, Go and just with their real tools, and no config.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { GatedRepo, statuses } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";
import { tempRepo } from "../rig/repo.js";

function project(files) {
  const repo = new GatedRepo(tempRepo(files).dir);
  repo.publish();
  repo.git("checkout", "-qb", "work");
  return repo;
}

const gate = (repo, options) => repo.json(["--if-busy", "run"], options);
const faultOf = ({ checks }) => checks.find(({ status }) => /failed|error/.test(status));
const tool = (repo, program, ...args) =>
  execFileSync(program, args, { cwd: repo.dir, env: repo.env, encoding: "utf8", stdio: "pipe" });

async function expectRemembered(repo, options) {
  const { checks } = await gate(repo, options);
  expect(checks.filter(({ status }) => status !== "cached")).toEqual([]);
}

/** Installs the hook, with detection left to find the steps. */
async function hook(repo) {
  expect(await repo.run(["init"])).toMatchObject({ code: 0 });
  repo.commit({ "verify.config.json": { busy: { action: "run" } } });
}

test("a crate with no .gitignore and no lockfile", async (context) => {
  needProgram(context, "cargo", ["clippy", "--version"]);
  const lib = (body) =>
    `pub fn two() -> u8 {\n    ${body}\n}\n\n#[test]\nfn works() {\n    assert_eq!(two(), 2);\n}\n`;
  const repo = project({
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": lib("  2"),
  });
  expect(await gate(repo)).toMatchObject({ code: 0, fixed: ["src/lib.rs"] });
  await expectRemembered(repo);
  const status = await repo.json(["status"], { env: { RUSTFLAGS: "--cfg other" } });
  expect(statuses(status)).toEqual({ format: "cached", lint: "pending", test: "pending" });

  repo.write({ "target/boards/a.json": "{}" });
  const { changes } = await repo.json(["plan"]);
  expect(changes.map(({ path }) => path).filter((it) => /^target/.test(it))).toEqual([
    "target/boards/a.json",
  ]);

  repo.write({ "src/lib.rs": lib("return 2;") });
  expect(faultOf(await gate(repo))).toMatchObject({ name: "lint", cause: "product" });
  repo.write({ "src/lib.rs": lib("3") });
  expect(faultOf(await gate(repo))).toMatchObject({ name: "test", cause: "product" });
  repo.write({ "Cargo.toml": repo.read("Cargo.toml").replace("0.1.0", "0.2.0") });
  expect(await gate(repo)).toMatchObject({
    code: 69,
    reason: expect.stringContaining("Cargo.lock"),
  });
});

test("a push never takes the working tree's build from a shared target-dir", async (context) => {
  needProgram(context, "cargo", ["--version"]);
  const lib = (value) => `#[test]\nfn works() {\n    assert_eq!(${value}, 2);\n}\n`;
  const repo = project({
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    ".gitignore": "Cargo.lock\n",
    "src/lib.rs": lib(2),
  });
  repo.env.CARGO_HOME = repo.outside;
  writeFileSync(
    join(repo.outside, "config.toml"),
    `[build]\ntarget-dir = "${repo.outside}/built"\n`,
  );
  await hook(repo);
  const steps = [{ name: "test", run: "cargo test" }];
  repo.commit({ "verify.config.json": { steps, busy: { action: "run" } }, "src/lib.rs": lib(3) });
  repo.write({ "src/lib.rs": lib(2) });
  expect((await repo.push("origin", "work")).text).toMatch(/works \.\.\. FAILED/);
  expect((await gate(repo)).code).toBe(0);
  expect((await repo.push("origin", "work")).text).toMatch(/works \.\.\. FAILED/);
});

test("a Go module in a subfolder, with test data that does not parse", async (context) => {
  needProgram(context, "go", ["version"]);
  const source = (value) => `package a\n\nconst Two = ${value}\n`;
  const repo = project({
    "svc/go.mod": "module a\n\ngo 1.19\n",
    "svc/a.go": source(" 2"),
    "svc/a_test.go":
      'package a\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    "svc/testdata/bad.go": "package   {",
  });
  const checked = await repo.json(["--check", "--if-busy", "run"]);
  expect(faultOf(checked)).toMatchObject({ name: "format", cause: "product" });
  expect(await gate(repo)).toMatchObject({ code: 0, fixed: ["svc/a.go"] });
  await expectRemembered(repo);
  expect((await repo.run(["status"], { env: { GOFLAGS: "-tags=x" } })).code).toBe(1);

  await hook(repo);
  repo.commit({ "svc/a.go": source(3) });
  repo.write({ "svc/a.go": source(2) });
  expect((await repo.push("origin", "work")).text).toMatch(/--- FAIL: TestTwo/);
  repo.commit();
  expect(await repo.push("origin", "work")).toMatchObject({ code: 0 });
});

const PYTHON = {
  "src/app/__init__.py": "TWO: int = 2\n",
  "tests/test_app.py": "from app import TWO\n\n\ndef test_two():\n    assert TWO == 2\n",
};
const UV = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\n';

test("a uv project: the first run counts, and the lockfile is never rewritten", async (context) => {
  for (const program of ["uv", "ruff", "mypy", "pytest"]) needProgram(context, program);
  const pyproject = `${UV}[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\npythonpath = ["src"]\n`;
  const repo = project({ ...PYTHON, "pyproject.toml": pyproject });
  tool(repo, "uv", "lock", "--offline");
  await hook(repo);
  const passed = { format: "passed", lint: "passed", typecheck: "passed", test: "passed" };
  expect(statuses(await gate(repo))).toEqual(passed);
  await expectRemembered(repo);
  const PATH = `${repo.path(".venv/bin")}${delimiter}${repo.env.PATH}`;
  await expectRemembered(repo, { env: { PATH, VIRTUAL_ENV: repo.path(".venv") } });

  repo.write({ "src/app/__init__.py": "TWO: str = 2\n" });
  expect(faultOf(await gate(repo))).toMatchObject({ name: "typecheck", cause: "product" });
  repo.write({ "pyproject.toml": pyproject.replace('"1"', '"2"') });
  expect(await gate(repo)).toMatchObject({ code: 69, reason: expect.stringContaining("uv lock") });
  expect(repo.git("status", "--porcelain", "uv.lock")).toBe("");
});

test("a Poetry project is set up in the checkout, not in the active environment", async (context) => {
  for (const program of ["poetry", "ruff"]) needProgram(context, program);
  const pyproject = "[tool.poetry]\npackage-mode = false\n[tool.ruff.lint]\n";
  const repo = project({ "a.py": "A = 1\n", "pyproject.toml": pyproject });
  tool(repo, "poetry", "lock");
  await hook(repo);
  repo.write({ "a.py": "import os\n" });
  const elsewhere = join(repo.outside, "active");
  repo.env.VIRTUAL_ENV = elsewhere;
  const { code, text } = await repo.push("origin", "work");
  expect([code, text]).toEqual([0, expect.stringContaining("poetry install")]);
  expect([existsSync(elsewhere), existsSync(repo.path(".venv"))]).toEqual([false, false]);
});

const FINDER = `import sys, importlib.util as u
class F:
    def find_spec(self, name, *_):
        return u.spec_from_file_location(name, SRC + "/two.py") if name == "two" else None
sys.meta_path.append(F())
`;

test.for(["path", "finder"])(
  "a push never imports the working tree through an editable install by %s",
  async (kind, context) => {
    needProgram(context, "just");
    needProgram(context, "python3", ["-m", "venv", "--help"]);
    const repo = project({
      ".gitignore": ".venv\n__pycache__\n",
      "requirements.txt": "",
      justfile: "test:\n    python check.py\n",
      "check.py": "import dep, two\nassert two.TWO == 2\n",
    });
    tool(repo, "python3", "-m", "venv", "--without-pip", ".venv");
    const where = "import site; print(site.getsitepackages()[0])";
    const site = tool(repo, repo.path(".venv/bin/python"), "-c", where)
      .trim()
      .slice(repo.dir.length);
    repo.write({
      [`${site}/dep.py`]: "",
      [`${site}/finder.py`]: `SRC = "${repo.path("lib")}"\n${FINDER}`,
      [`${site}/app.pth`]: kind === "path" ? `${repo.path("lib")}\n` : "import finder\n",
    });
    await hook(repo);
    const push = () => repo.push("origin", "work");

    repo.write({ "lib/two.py": "TWO = 2\n" });
    expect((await gate(repo)).code).toBe(0);
    expect((await push()).text).toMatch(/No module named 'two'/);
    repo.commit({ "lib/two.py": "TWO = 30\n" });
    repo.write({ "lib/two.py": "TWO = 2\n" });
    expect((await push()).text).toMatch(/AssertionError/);
    repo.commit();
    repo.write({ "lib/two.py": "TWO = 400\n" });
    const last = await push();
    expect(last.code, last.text).toBe(0);
  },
);

test("with no lockfile, a push does without a Python package that nothing asks for", async (context) => {
  needProgram(context, "python3", ["-m", "venv", "--help"]);
  const repo = project({
    ".gitignore": ".venv\n__pycache__\n",
    "requirements.txt": "web[fast]>=1 # not yaml\n",
    "check.py": '"""Reads\nfrom yaml files."""\nimport web, old\n',
    "verify.config.json": {
      steps: [{ name: "test", run: "PYTHONPATH=. python check.py" }],
      busy: { action: "run" },
      onBase: false,
    },
  });
  tool(repo, "python3", "-m", "venv", "--without-pip", ".venv");
  const where = "import site; print(site.getsitepackages()[0])";
  const site = tool(repo, repo.path(".venv/bin/python"), "-c", where).trim().slice(repo.dir.length);
  const install = (name, module, ...requires) =>
    repo.write({
      [`${site}/${module}/__init__.py`]: "",
      [`${site}/${name}-1.dist-info/INSTALLER`]: "pip\n",
      [`${site}/${name}-1.dist-info/METADATA`]: [`Name: ${name}`, "Version: 1"]
        .concat(requires.map((it) => `Requires-Dist: ${it}`))
        .join("\n"),
      [`${site}/${name}-1.dist-info/RECORD`]: `${module}/__init__.py,,\r\n`,
    });
  install("web", "web", 'quick; extra == "all" or extra == "fast"', 'PyYAML; extra == "dev"');
  install("quick", "quick");
  install("old", "old");
  install("PyYAML", "yaml");
  install("plugin", "plugin", "pyyaml>=1");
  expect(await repo.run(["init"])).toMatchObject({ code: 0 });
  const pushOf = async (files) => {
    repo.commit(files);
    expect((await gate(repo)).code).toBe(0);
    return repo.push("origin", "work");
  };

  const brought = await pushOf({ "check.py": "import web, old, quick\n" });
  expect([brought.code, /private checkout/.test(brought.text)], brought.text).toEqual([0, false]);

  const needed = await pushOf({ "check.py": "import old\nfrom yaml import __name__\n" });
  expect(needed.code).not.toBe(0);
  expect(needed.text).toMatch(/No module named 'yaml'.*Add pyyaml to the project's requirements/s);

  const optional = await pushOf({
    "check.py": `import importlib.metadata, importlib.util
if importlib.util.find_spec("yaml"):
    import yaml
for it in importlib.metadata.distributions():
    if it.metadata["Name"] == "plugin":
        import yaml
`,
  });
  expect([optional.code, /private checkout/.test(optional.text)], optional.text).toEqual([0, true]);

  const dropped = await pushOf({ "check.py": "import web\n", "requirements.txt": "" });
  expect(dropped.text).toMatch(/No module named 'web'/);

  const declared = await pushOf({
    "check.py": "import yaml\n",
    "requirements.txt": "-r base.txt\r\n",
    "base.txt": "pyyaml\r\n",
  });
  expect([declared.code, /private checkout/.test(declared.text)], declared.text).toEqual([
    0,
    false,
  ]);
});

test("a change to a borrowed .venv voids a push's receipt, whatever the command", async () => {
  const repo = project({ "a.py": "", ".flake8": "", ".gitignore": ".venv\n" });
  await hook(repo);
  const steps = [{ name: "test", run: "probe" }];
  repo.commit({
    "verify.config.json": { steps, busy: { action: "run" }, push: { checkout: "always" } },
  });
  repo.write({ ".venv/pyvenv.cfg": "", ".venv/bin/probe": "#!/bin/sh\n" });
  expect(await repo.push("origin", "work")).toMatchObject({ code: 0 });
  repo.write({
    ".venv/bin/probe": "#!/bin/sh\necho newer; exit 1\n",
    ".venv/lib/python3/site-packages/probe-2.dist-info/RECORD": "",
  });
  expect((await repo.push("origin", "work:other")).text).toMatch(/newer/);
});

test("a new Python tool on the PATH voids the receipt, and a missing one is exit 69", async () => {
  const repo = project({ "a.py": "", ".flake8": "", ".gitignore": "tools\n" });
  repo.env.PATH = `${repo.path("tools/bin")}${delimiter}${repo.env.PATH}`;
  repo.write({ "tools/bin/flake8": "#!/bin/sh\n", "a.py": "A = 1\n" });
  expect((await gate(repo)).code).toBe(0);
  await expectRemembered(repo);
  repo.write({ "tools/lib/python3.12/site-packages/plugin-1.dist-info/RECORD": "" });
  expect((await repo.run(["status"])).code).toBe(1);
  repo.write({ "tools/bin/flake8": "#!/bin/sh\nexec absent-interpreter\n" });
  expect((await gate(repo)).code).toBe(69);
});

test.each([
  ["Go", { "go.mod": "module a\n", "a.go": "package a\n" }],
  ["Rust", { "Cargo.toml": '[package]\nname = "a"\n', "src/lib.rs": "" }],
  ["Python", { ...PYTHON, "pyproject.toml": "[tool.ruff]\n[tool.mypy]\n[tool.pytest]\n" }],
])("the checks found for %s leave a README as docs", async (_, files) => {
  const { changes, checks } = await project(files).write({ "README.md": "# A\n" }).json(["plan"]);
  expect(changes).toMatchObject([{ path: "README.md", class: "docs" }]);
  expect(checks.length).toBeGreaterThan(1);
  expect(checks.filter(({ status }) => status !== "skipped")).toEqual([]);
});
