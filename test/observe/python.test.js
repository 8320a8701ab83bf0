import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { useRecorder } from "../rig/observed.js";

const { project, observe } = useRecorder();
/** Another interpreter to try, which has pytest and xdist. */
const PYTHON = process.env.TESTS_PYTHON ?? "/usr/bin/python3";
const PYTEST = `${PYTHON} -m pytest -q`;

/** Each works in a folder of its own, `@`. */
const WAYS = [
  "open('@/f').read()",
  "open(b'@/missing')",
  "io.FileIO('@/f').close()",
  "io.open_code(os.path.abspath('@/f')).close()",
  "os.close(os.open('f', os.O_RDONLY, dir_fd=os.open('@', os.O_RDONLY)))",
  "os.stat('f', dir_fd=os.open('@', os.O_RDONLY))",
  "posix.lstat('@/f')",
  "os.access('@/f', os.R_OK)",
  "os.statvfs('@/f')",
  "os.readlink('@/link')",
  "os.path.exists('@/missing'), os.path.isdir('@/d'), os.path.realpath('@/link/g')",
  "open('@/link/g').read()",
  "os.listdir('@/d')",
  "os.listdir(os.open('@/d', os.O_RDONLY))",
  "[it.stat() for it in os.scandir('@/d')]",
  "list(os.walk('@/d')), list(os.fwalk('@/d'))",
  "glob.glob('@/d/*'), glob.glob('@/missing')",
  "list(Path('@/d').rglob('*')), Path('@/f').read_text(), Path('@/missing').is_file()",
  "shutil.copytree('@/d', out + '/copy')",
  "os.link('@/f', out + '/hard')",
  "shutil.which('f', path='@')",
  "linecache.getline('@/f', 1)",
  "sqlite3.connect('@/empty').execute('select * from sqlite_master')",
  "sqlite3.connect(':memory:').execute(\"attach '@/empty' as other\")",
  "ssl.create_default_context(cafile='@/f')",
  "import @.m",
  "import @.missing",
  "from @ import m",
  "importlib.import_module('@.m')",
  "runpy.run_path('@/m.py')",
  "importlib.machinery.SourceFileLoader('x', '@/m.py').load_module()",
  "pkgutil.get_data('@.m', 'f')",
  "sys.path.append('@/d'); import nowhere",
  "subprocess.run([sys.executable, '@/m.py'], env={})",
  "subprocess.run([sys.executable, '-m', 'm'], cwd='@')",
  "subprocess.run([sys.executable, '@/m.py'], close_fds=False)",
  "os.system(sys.executable + ' @/m.py')",
  "os.spawnv(os.P_WAIT, sys.executable, [sys.executable, '@/m.py'])",
  "subprocess.run(['node', '-e', 'fs.readFileSync(\"@/f\")'])",
  "wait(threading.Thread(target=Path('@/f').read_text))",
  "wait(multiprocessing.get_context('fork').Process(target=Path('@/f').read_text))",
  "wait(multiprocessing.get_context('spawn').Process(target=os.stat, args=['@/f']))",
];

const SCRIPT = `
import glob, importlib, io, linecache, multiprocessing, os, pkgutil, posix, runpy, shutil, sqlite3
import ssl, subprocess, sys, tempfile, threading
from pathlib import Path
def wait(it):
    it.start()
    it.join()
if __name__ == "__main__":
    out = tempfile.mkdtemp()
${WAYS.map((way, at) => `    try: ${way.replaceAll("@", `w${at}`)}\n    except (OSError, ImportError): pass`).join("\n")}
    shutil.rmtree(out)
`;

test("Python's recorder sees every path that strace sees", async (context) => {
  needProgram(context, "strace", ["-o", "/dev/null", PYTHON, "-V"]);
  const folder = { f: "f", empty: "", "d/g": "g", "m.py": "", unread: "" };
  const files = WAYS.flatMap((_, at) =>
    Object.entries(folder).map(([name, text]) => [`w${at}/${name}`, text]),
  );
  const root = project({ ...Object.fromEntries(files), "main.py": SCRIPT });
  for (const at of WAYS.keys()) symlinkSync("d", join(root, `w${at}/link`));
  // With bytecode, an import does not open its source.
  execFileSync(PYTHON, ["-m", "compileall", "-q", root]);
  const log = join(project({}), "log");
  const wrapper = ["strace", "-f", "-y", "-s", "4096", "-e", "trace=%file", "-o", log];
  const { status, text, shared } = await observe(root, `${PYTHON} main.py`, { wrapper });
  expect(status, text).toBe(0);
  expect(shared.blind).toBeUndefined();

  const all = [...shared.read, ...shared.stat, ...shared.list];
  const [missed, ways] = [new Set(), new Set()];
  for (const [, call, from = root, name, rest] of readFileSync(log, "utf8").matchAll(
    /^\d+ +(\w+)\((?:\w+<([^>]*)>, )?"([^"]+)"(.*)/gm,
  )) {
    const path = relative(root, resolve(from, name)).replace("/link/", "/d/");
    if (!/^w\d+\//.test(path) || path.includes("__pycache__")) continue;
    const way = WAYS[Number.parseInt(path.slice(1), 10)];
    ways.add(way);
    const isRead = (call.startsWith("open") || path.endsWith("/m.py")) && !/ENOENT/.test(rest);
    const isSeen =
      isRead && !path.endsWith("/d")
        ? shared.read.includes(path)
        : all.some((it) => `${it}/`.startsWith(`${path}/`)) ||
          shared.resolve.some((it) => `${path}.`.startsWith(`${it}.`) || it.startsWith(`${path}/`));
    if (!isSeen) missed.add(`${call} ${path}: ${way}`);
  }
  expect([...missed]).toEqual([]);
  expect(ways.size).toBeGreaterThan(WAYS.length - 3);
  expect(all.filter((it) => it.endsWith("unread"))).toEqual([]);
});

test("bytecode does not hide an edit of the same size in the same second", async () => {
  const root = project({ "m.py": "print(1)" });
  const line = `${PYTHON} -c "import m"`;
  const [source, bytecode] = [join(root, "m.py"), join(root, "__pycache__")];
  utimesSync(source, 1e9, 1e9);
  expect((await observe(root, line)).text).toBe("1\n");
  utimesSync(join(bytecode, readdirSync(bytecode)[0]), 1e9, 1e9 + 0.1);
  writeFileSync(source, "print(2)");
  utimesSync(source, 1e9, 1e9 + 0.2);
  expect((await observe(root, line)).text).toBe("2\n");
});

test("a program sees nothing of the recorder, and keeps its own sitecustomize", async () => {
  const root = project({
    "lib/sitecustomize.py": "import builtins; builtins.custom = 1",
    "main.py": `import os, sys, pickle
assert custom and os.environ["PYTHONPATH"] == "lib" and "VERIFY_OBSERVE" not in os.environ
assert "verify-gate-trace" not in str(sys.path) and os.stat in os.supports_fd
assert pickle.loads(pickle.dumps(os.stat)) is os.stat
os.getenv("MODE"), os.path.getsize("sized"), os.path.isfile("there")`,
    sized: "",
    there: "",
  });
  const { status, text, shared } = await observe(root, `PYTHONPATH=lib ${PYTHON} main.py`);
  expect([status, text, shared.blind]).toEqual([0, "", undefined]);
  expect(shared.read).toEqual(["lib/sitecustomize.py", "main.py", "sized"]);
  expect(shared.variables).toContain("MODE");
});

test.each([
  ["-I -c pass", /did not report/],
  [`-c 'import subprocess; subprocess.run(["git", "--version"])'`, /starts git/],
  [`-c 'import ctypes; ctypes.CDLL(None).getpid()'`, /ctypes/],
])("Python with %s is blind", async (args, why) => {
  expect((await observe(project({}), `${PYTHON} ${args}`)).shared.blind).toMatch(why);
});

const SUITE = {
  "pytest.ini": "[pytest]\npythonpath = src",
  "src/app/__init__.py": "",
  "src/app/base.py": "import os\nTEXT = open('at-import.txt').read()\nos.getenv('AT_IMPORT')",
  "src/app/cached.py": `import functools
from . import base
@functools.lru_cache
def load(): return open('cached.txt').read()
def lazy():
    from . import late`,
  "src/app/late.py": "",
  "src/app/named.py": "",
  "src/app/helper.py": `import subprocess, sys
def run(): subprocess.run([sys.executable, 'child.py'], check=True)`,
  "child.py": "",
  "at-import.txt": "",
  "cached.txt": "",
  "session.txt": "",
  "own.txt": "",
  "tests/conftest.py": `import pytest
@pytest.fixture(scope='session')
def once(): return open('session.txt').read()`,
  "tests/test_a.py": `import importlib
from app import cached, helper
def test(once, tmp_path):
    cached.load(), cached.lazy(), helper.run(), open('own.txt').close()
    importlib.import_module('app.named')
    (tmp_path / 'x').write_text('')`,
  "tests/test_b.py": `import importlib
import app.helper
def test(once, tmp_path, monkeypatch):
    from app.cached import load
    load(), importlib.import_module('app.named'), list(tmp_path.iterdir())
    monkeypatch.setenv('FOR_NOW', '1')`,
  "tests/test_c.py": "class TestIt:\n    def test(self): pass",
  "tests/test_d.py": "import app\ndef test(): getattr(app, 'late', None)",
};
const FILES = ["a", "b", "c", "d"].map((it) => `tests/test_${it}.py`);
const sources = (reads) => reads.read.filter((it) => it !== "package.json");

test("each of pytest's files depends on what an earlier one loaded for it", async (context) => {
  needProgram(context, PYTHON, ["-c", "import pytest"]);
  const { status, text, shared, files, indivisible } = await observe(project(SUITE), PYTEST);
  expect([status, shared.blind, indivisible], text).toEqual([0, undefined, undefined]);
  const [a, b, c, d] = FILES.map((it) => files[it]);
  expect([a, b, c, d].map((it) => [it.passed, it.blind])).toEqual(Array(4).fill([true, undefined]));
  const modules = ["base", "cached", "late", "named"].map((it) => `src/app/${it}.py`);
  for (const file of [a, b]) {
    expect(file.read).toEqual(
      expect.arrayContaining([...modules, "at-import.txt", "cached.txt", "child.py"]),
    );
    expect(file.variables).toContain("AT_IMPORT");
    expect(file.resolve).toContain("src/app/base");
  }
  expect(sources(c)).toEqual([FILES[2]]);
  expect(sources(d)).toEqual(["src/app/__init__.py", "src/app/late.py", FILES[3]]);
  expect(sources(shared)).toEqual(["pytest.ini", "session.txt", "tests/conftest.py"]);
  expect(shared.list).toEqual([]);
  expect(shared.search).toContain("tests");
  expect(shared.stat).not.toContain(FILES[0]);
});

test.for(["", " -n 2"])("pytest%s leaves out files, even all", async (option, context) => {
  needProgram(context, PYTHON, ["-c", "import xdist"]);
  const root = project({ ...SUITE, [FILES[3]]: "def test(): assert 0" });
  const some = await observe(root, PYTEST + option, { skip: [FILES[0]] });
  expect([some.shared.blind, some.indivisible, some.skipped]).toEqual([
    undefined,
    undefined,
    [FILES[0]],
  ]);
  expect(Object.fromEntries(FILES.map((it) => [it, some.files[it]?.passed]))).toEqual({
    [FILES[1]]: true,
    [FILES[2]]: true,
    [FILES[3]]: false,
  });
  expect(some.files[FILES[1]].read).toContain("cached.txt");
  const all = await observe(root, PYTEST + option, { skip: FILES });
  expect([all.status, all.skipped], all.text).toEqual([0, FILES]);
});

const PASSES = "def test(): pass";

test("a file that pytest did not come to has not passed", async () => {
  const root = project({ "test_a.py": "def test(): assert 0", "test_b.py": PASSES });
  expect((await observe(root, `${PYTEST} -x`)).files["test_b.py"].passed).toBe(false);
});

test("a doctest depends on its module's imports", async () => {
  const root = project({
    "a.py": "import b",
    "b.py": "'''\n>>> import c\n'''\nimport d",
    "c.py": "",
    "d.py": "",
  });
  const { files } = await observe(root, `${PYTEST} --doctest-modules`);
  expect(files["b.py"].passed).toBe(true);
  expect(files["b.py"].read.filter((it) => it.endsWith(".py"))).toEqual(["b.py", "c.py", "d.py"]);
});

test.each([
  [{ "test_b.py": "import os\ndef test(): os.environ['X'] = '1'" }, "", /leaves the variable X/],
  [{ "other/test_a.py": PASSES }, "", /two tests are imported as test_a/],
  [{ "test_b.py": `import pytest\n@pytest.mark.order(1)\n${PASSES}` }, "", /marked with order/],
  [
    { "test_b.py": `import functools, os\nls = functools.cache(os.listdir)\n${PASSES}` },
    "",
    /the cache/,
  ],
  [{}, "--lf", /earlier runs/],
])("pytest's files do not stand alone with %j %s", async (files, option, why) => {
  const root = project({ "test_a.py": PASSES, ...files });
  const trace = await observe(root, `${PYTEST} ${option}`, { skip: ["test_a.py"] });
  expect(trace.indivisible ?? trace.shared.blind).toMatch(why);
});

const CHANGES = {
  patch: "def test(): m.f = None",
  entry: "def test(): m.TABLE['a'].append(1)",
  attribute: "def test(): m.Kind.size = 2",
  instance: "def test(): m.ONE.size = 2",
  cache: "def test(): m.f()",
  cached: "def test(): m.primed().append(1)",
  collected: `m.TABLE['b'] = 1\n${PASSES}`,
  imported: `import plugin\n${PASSES}`,
};
const WIDE_CHANGES = {
  fixture: "def test(once): once.append(1)",
  library: "import time\ndef test(): time.ctime = None",
  method: "import fractions\ndef test(): fractions.Fraction.conjugate = None",
  logger: "import logging\ndef test(): logging.getLogger('x').setLevel(5)",
  stub: "import sys\ndef test(): sys.modules['absent'] = object()",
};

test("a file that leaves objects changed counts for those that use them", async () => {
  const kinds = Object.entries({ ...CHANGES, ...WIDE_CHANGES });
  const root = project({
    ...Object.fromEntries(
      kinds.flatMap(([name, code]) => [
        [`test_${name}.py`, `import m_${name} as m\n${code}`],
        [`test_${name}_user.py`, `import m_${name}\n${PASSES}`],
        [
          `m_${name}.py`,
          "import functools\nTABLE = {'a': []}\nclass Kind: size = 1\nONE = Kind()\nf = functools.cache(lambda: 1)\nprimed = functools.lru_cache(lambda: [])\nprimed()",
        ],
      ]),
    ),
    "plugin.py": "import m_imported\nm_imported.TABLE['b'] = 1",
    "conftest.py":
      "import pytest\n@pytest.fixture(scope='session')\ndef once():\n    it = []\n    yield it\n    it.clear()",
    "test_tidy.py": `import m_patch, time
def test(monkeypatch, once, tmp_path, caplog, capsys):
    monkeypatch.setattr(m_patch, 'f', 1), monkeypatch.setattr(time, 'ctime', 1)`,
  });
  const { status, text, shared, files, indivisible } = await observe(root, PYTEST);
  expect([status, shared.blind, indivisible], text).toEqual([0, undefined, undefined]);
  const fileOf = (name) => `test_${name}.py`;
  const tests = (reads) => reads.read.filter((it) => it.startsWith("test_"));
  expect(
    Object.keys(files)
      .filter((it) => files[it].leaves)
      .sort(),
  ).toEqual(kinds.map(([name]) => fileOf(name)).sort());
  for (const name of Object.keys(CHANGES))
    expect(tests(files[fileOf(`${name}_user`)])).toEqual([fileOf(name), fileOf(`${name}_user`)]);
  expect(tests(shared)).toEqual(Object.keys(WIDE_CHANGES).map(fileOf).sort());
});

test("mypy reads its sources also when its cache is warm", async (context) => {
  needProgram(context, "mypy");
  const root = project({ "a.py": "import b", "b.py": "", "notes.txt": "" });
  await observe(root, "mypy a.py");
  const { status, text, shared } = await observe(root, "mypy a.py");
  expect([status, shared.blind], text).toEqual([0, undefined]);
  expect([sources(shared).filter((it) => it.endsWith(".py")), shared.list]).toEqual([
    ["a.py", "b.py"],
    [],
  ]);
});

test.for(["uv run --offline", "poetry run"])(
  "%s leads to the recorder",
  async (launcher, context) => {
    needProgram(context, launcher.split(" ")[0]);
    const root = project({
      "pyproject.toml": `[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.9"`,
      "main.py": "open('data.txt')",
      "data.txt": "",
    });
    execFileSync(PYTHON, ["-m", "venv", "--without-pip", ".venv"], { cwd: root });
    const { status, text, shared } = await observe(root, `${launcher} python main.py`);
    expect([status, shared.blind], text).toEqual([0, undefined]);
    expect(sources(shared).filter((it) => !/^\.\.|toml$/.test(it))).toEqual([
      "data.txt",
      "main.py",
    ]);
  },
);
