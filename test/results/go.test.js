import { beforeEach, expect, test } from "vitest";
import { needProgram } from "../rig/needs.js";
import { tempRepo } from "../rig/repo.js";
import { checked, pasted, placesOf } from "../rig/reports.js";

const file = (body) => `package p\nimport "testing"\n${body}\n`;
const MODULE = { "go.mod": "module example.com/m\ngo 1.21\n", "bare/a.go": "package p\n" };
const GOOD = file(
  'func TestGood(t *testing.T) { t.Log("quiet") }\nfunc TestSkip(t *testing.T) { t.Skip() }',
);
const BAD = file(`func TestTable(t *testing.T) {
  t.Run("fine", func(t *testing.T) { t.Log("quiet") })
  t.Run("<b>'$x'/\\x1b", func(t *testing.T) { for range [3]int{} { t.Error("got 1\\nwant 2") } })
}`);
const timeless = (text) => text.replace(/\d+\.\d+s|\(cached\)/g, "");

beforeEach((context) => needProgram(context, "go", ["version"]));

test("reads events, shows Go's usual text, and takes nothing from its cache", async () => {
  const repo = tempRepo({ ...MODULE, "good/a_test.go": GOOD, "bad/a_test.go": BAD });
  const result = await checked(repo, "go test -p 1 ./...");
  expect(result).toMatchObject({
    exitCode: 1,
    isComplete: true,
    tests: { passed: 2, failed: 1, skipped: 1 },
  });
  expect(placesOf(result)).toEqual(["bad/a_test.go:5 TestTable/<b>'$x'/\\x1b"]);
  expect(result.failures[0].message).toBe("got 1\nwant 2");
  expect(timeless(result.output)).toBe(timeless(pasted("go test -p 1 ./...", repo.dir)));
  expect(pasted(result.rerun)).toMatch(/^--- FAIL: TestTable(?!.*good)/s);

  const text = await checked(repo, "go test ./bad && true");
  expect(placesOf(text)).toEqual(placesOf(result));
  expect([text.isComplete, text.tests]).toEqual([false, undefined]);

  expect(pasted("go test ./good && go test ./good", repo.dir)).toContain("(cached)");
  const again = await checked(repo, "go test ./good");
  expect(again).toMatchObject({ status: "passed", tests: { passed: 1 } });
  expect(again.output).not.toContain("(cached)");
  expect((await checked(repo, "go test ./bare")).status).toBe("passed");
  expect((await checked(repo, "go test -run Typo ./good")).reason).toContain("no test ran");
}, 300_000);

test("places a panic and a build failure", async () => {
  const repo = tempRepo({
    ...MODULE,
    "a/a_test.go": file(
      'func TestA(t *testing.T) {\n t.Run("b", func(t *testing.T) { panic("boom") })\n}',
    ),
    "b/b_test.go": file("func TestB(t *testing.T) { absent() }"),
  });
  const result = await checked(repo, "go test ./...");
  expect(placesOf(result).sort()).toEqual(["a/a_test.go:4 TestA/b", "b/b_test.go:3 build"]);
  expect(result.rerun).toMatch(/go test (\.\/[ab] ?){2}\)$/);
  expect(result.output).toMatch(/--- FAIL: TestA .*\n {4}--- FAIL: TestA\/b .*\npanic: boom/);
}, 300_000);

test("a test that asks whether the run is verbose gets its usual answer", async () => {
  const body = "func TestA(t *testing.T) { if testing.Verbose() { t.Fail() } }";
  const result = await checked(tempRepo({ ...MODULE, "a_test.go": file(body) }), "go test");
  expect(result.status).toBe("passed");
}, 300_000);
