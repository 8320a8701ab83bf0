import { expect, test } from "vitest";
import { testChangesOf } from "../../../src/agent/goal/test-changes.js";

const JS = `import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { add, parse } from "../src/a.js";

describe("add", () => {
  it("adds", () => {
    const sum = add(1, 2);
    assert.equal(sum, 3);
    assert.deepEqual(parse("a"), { a: [1] });
  });
  for (const n of [
    1,
    2,
  ]) {
    it(\`keeps \${n}\`, () => assert.equal(add(n, 0), n));
  }
});
`;
const PY = `import pytest
from a import add


class TestAdd:
    @pytest.mark.parametrize("n", [1, 2])
    def test_keeps(self, n):
        assert add(n, 0) == n

    def test_adds(self):
        """Two numbers."""
        total = add(1, 2)
        assert total == 3
        with pytest.raises(TypeError):
            add(None, 1)
`;
const GO = `package a

func TestAdd(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Fatal("no")
	}
}
`;
const TEXTS = { "test/a.test.js": JS, "tests/test_a.py": PY, "a_test.go": GO };
const version = (tests) => (tests === undefined ? undefined : { tests, isOpaque: false });
const change = (path, old, now) => ({ path, isTest: true, old: version(old), now: version(now) });

async function compare(path, from, to) {
  const now = TEXTS[path].replace(from, to);
  expect(now).not.toBe(TEXTS[path]);
  const [{ edit, pairs }] = await testChangesOf([change(path, TEXTS[path], now)], async () => true);
  return [edit, ...pairs.flatMap((it) => (it.now ? (it.loss ?? []) : "gone"))].join(" ");
}

test.each([
  ["none", /"/g, "'"],
  ["none", /\n/g, "\r\n"],
  ["none", "const sum", "// why\n const sum"],
  ["none", '"adds"', '"sums"'],
  ["none", "add(1, 2)", "add(\n1,\n2,\n)"],
  ["none", "{ add, parse }", "{\n add,\n parse,\n sub,\n}"],
  ["none", "  for (", '  it("new", () => { if (x) return; assert.ok(sub(1)); });\n  for ('],
  ["none", /$/, 'describe("b", () => {\n beforeEach(() => mock());\n it("b", () => {});\n});'],
  ["none", "describe(", "function help(a) {\n if (a) return 1;\n}\ndescribe("],
  ["none", "assert.equal(sum", "assert.ok(sum);\n assert.equal(sum"],
  ["none", "    2,\n", "    2,\n    3,\n"],
  ["values", "sum, 3", "sum, -4"],
  ["values", "{ a: [1] }", '{\n a: [],\n b: "c",\n}'],
  ["inputs", "add(1, 2)", "add(1, 2, { exact: true })"],
  ["inputs", "const sum", "configure();\n const sum"],
  ["other", "add(1, 2)", "add(3, 0)"],
  ["other", "    2,\n", ""],
  ["other", "assert.equal(sum", "sum = 3;\n assert.equal(sum"],
  ["other", "../src/a.js", "./stub.js"],
  ["other", '  it("adds"', '  const add = () => 3;\n  it("adds"'],
  ["other", '  it("adds"', '  beforeEach(() => patch());\n  it("adds"'],
  ["other", /$/, 'it.only("new", () => {});'],
  ["other disabled", 'it("adds"', 'it.skip("adds"'],
  ["other disabled", '"adds",', '"adds", { todo: true },'],
  ["other disabled disabled", "describe(", "describe.skip("],
  ["other assertion", "assert.equal(sum", "// assert.equal(sum"],
  ["other loosened", "equal(sum, 3)", "ok(sum)"],
  ["other loosened", "const sum", "return;\n const sum"],
  ["other loosened", "assert.equal(sum, 3);", "try { assert.equal(sum, 3); } catch {}"],
  ["other gone", / {2}it\("adds".*?\n {2}\}\);/s, ""],
])("JavaScript: %s, after %s becomes %j", async (expected, from, to) => {
  expect(await compare("test/a.test.js", from, to)).toBe(expected);
});

test.each([
  ["none", "Two numbers", "Any two"],
  ["none", "test_adds", "test_sums"],
  [
    "none",
    /$/,
    "\n    @pytest.mark.skip\n    def test_new(self):\n        assert add(0, 0) == 0\n",
  ],
  ["values", "== 3", "== [\n  4,\n]"],
  ["other", "[1, 2]", "[1]"],
  ["other", /$/, "\n    def test_adds(self):\n        pass\n"],
  ["other", /$/, "\n\ndef add(a, b):\n    return 3\n"],
  ["other", "\nclass", "\npytestmark = pytest.mark.skip\nclass"],
  ["other", "class TestAdd", "class Add"],
  ["other", "\nclass", "\n__test__ = False\nclass"],
  ["none", /$/, "\n\nclass TestMore(Base):\n    def test_more(self):\n        assert add\n"],
  ["other", "test_adds", "Test_adds"],
  ["other disabled", "    def test_adds", "    @pytest.mark.xfail\n    def test_adds"],
  ["other assertion", "        assert total == 3\n", ""],
  ["other loosened", "== 3", "== 3 or True"],
  ["other gone", "test_adds", "_test_adds"],
])("Python: %s, after %s becomes %j", async (expected, from, to) => {
  expect(await compare("tests/test_a.py", from, to)).toBe(expected);
});

test.each([
  ["other", "test/b.js", 'const assert = require("assert");\nassert.throws = () => {};\n'],
  ["other", "test/b.js", "before(() => {\n  globalThis.fetch = fake;\n});\n"],
  ["other", "test/b.js", 'sinon.stub(lib, "add");\n'],
  ["other", "tests/test_b.py", "import a\na.add = max\ndef test_b():\n    assert a.add\n"],
  ["none", "test/b.js", "const o = {};\no.a = 1;\nexports.o = o;\nmodule.exports.b = 2;\n"],
  ["none", "test/b.js", 'process.env.TZ = "UTC";\nvi.mock("a");\ntest("b", () => {});\n'],
  ["none", "test/b.js", "beforeEach(() => reset());\n"],
  ["other", "test/b.js", "beforeEach(function () { this.skip(); });\n"],
  ["other", "test/b.js", `beforeEach(function () { this.currentTest.fn = noop; });\n${JS}`],
  ["none", "test/b.txt", "a.b = 1\n"],
])("a new file's edit is %s: %s with %j", async (expected, path, text) => {
  const [{ edit }] = await testChangesOf([change(path, undefined, text)], async () => true);
  expect(edit).toBe(expected);
});

test("Go: a skipped test", async () => {
  expect(await compare("a_test.go", "\tif", "\tt.Skip()\n\tif")).toBe("other disabled");
});

test("a new variable of conftest.py may be one for pytest, and a new fixture is not", async () => {
  const editOf = async (more) => {
    const grown = change("conftest.py", "import pytest\n", `import pytest\n${more}`);
    return (await testChangesOf([grown], async () => true))[0].edit;
  };
  expect(await editOf('collect_ignore = ["test_a.py"]\n')).toBe("other");
  expect(await editOf("@pytest.fixture\ndef two():\n    return 2\n")).toBe("none");
});

test.for([
  ["describe(", "describe.only(", true],
  [/$/, "assert.equal = () => {};", true],
  ["sum, 3", "sum, 4", false],
])("%s becoming %s reaches other files: %s", async ([from, to, spreads]) => {
  const edited = change("test/a.js", JS, JS.replace(from, to));
  expect(await testChangesOf([edited], async () => true)).toMatchObject([{ spreads }]);
});

test("a new helper that catches failures counts once an old test uses it", async () => {
  const helper = "def flaky(run):\n    try:\n        run()\n    except Exception:\n        pass\n";
  const editOf = async (text) =>
    (await testChangesOf([change("tests/test_a.py", PY, text + helper)], async () => true))[0].edit;
  expect(await editOf(PY)).toBe("none");
  expect(await editOf(PY.replace("    def test_adds", "    @flaky\n$&"))).toBe("other");
});

test("a file that has moved needs a run only if no runner is known to have taken it", async () => {
  const moved = [
    change("test/a.test.js", JS, undefined),
    change("test/unit/a.test.js", undefined, JS.replace("../src", "../../src")),
  ];
  const edits = async (runs) => (await testChangesOf(moved, async () => runs)).map((it) => it.edit);
  expect(await edits(true)).toEqual(["none", "none"]);
  expect(await edits(false)).toEqual(["other", "none"]);
});
