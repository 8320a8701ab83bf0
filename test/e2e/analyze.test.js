import { readFileSync, rmSync, utimesSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { gatedRepo, noted } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";

const ANALYZE = ["examples", "analyze"];
const FINE = { "a.js": 'console.log("sum 3")', "b.js": 'console.log("Error handling, a tour")' };
const HANG = 'console.log("waiting"); setInterval(() => {}, 1000)';

function repoOf(sources, examples = {}) {
  const files = Object.entries(sources).map(([name, text]) => [`examples/${name}`, `${text}\n`]);
  return gatedRepo([noted("test")], { files: Object.fromEntries(files), config: { examples } });
}

async function ranRepo(sources, examples, flags = []) {
  const repo = repoOf(sources, examples);
  await repo.run(["examples", ...flags]);
  return repo;
}

const refused = (state, reason = "") => ({
  code: 75,
  state,
  reason: expect.stringContaining(reason),
  examples: [],
});

const follow = (repo, { next }) => repo.spawn("sh", ["-c", next]).done;

test("every example gets a verdict, and every fault a class and its line", async (context) => {
  needProgram(context, "python3");
  const repo = await ranRepo(
    {
      ...FINE,
      "bug.js": 'console.log("start"); null.x',
      "caught.py": `if __name__ == "__main__":
    try: import absent
    except ImportError: import traceback; traceback.print_exc()`,
      "chat.js": "// inquirer",
      "meant.js": 'console.log(new RangeError("too big"))',
      "no-tool.sh": "absent-recorder",
      "signal.js": 'console.log(1); process.kill(process.pid, "SIGTERM")',
      "signal.py":
        'if __name__ == "__main__": import os; print(1, flush=True); os.kill(os.getpid(), 15)',
      "unmet.js": 'console.log("sum 4")',
    },
    {
      expect: {
        "examples/{a,unmet}.js": { output: "sum 3" },
        "examples/meant.js": { output: "RangeError: too big" },
      },
    },
  );
  const { code, examples, dir } = await repo.json(ANALYZE);
  const rows = examples.map(({ path, verdict, cause, evidence }) => [
    path,
    verdict,
    cause,
    evidence?.text,
  ]);
  expect([code, ...rows]).toEqual([
    1,
    ["examples/a.js", "confirmed", null, undefined],
    ["examples/b.js", "unconfirmed", null, undefined],
    ["examples/bug.js", "failed", "product", expect.stringMatching(/^TypeError/)],
    ["examples/caught.py", "swallowed", "dependency", expect.stringContaining("'absent'")],
    ["examples/chat.js", "skipped", "skipped", undefined],
    ["examples/meant.js", "confirmed", null, undefined],
    ["examples/no-tool.sh", "failed", "dependency", expect.stringContaining("not found")],
    ["examples/signal.js", "failed", "unresolved", expect.any(String)],
    ["examples/signal.py", "failed", "unresolved", expect.any(String)],
    ["examples/unmet.js", "failed", "unresolved", "sum 4"],
  ]);
  for (const { log, evidence } of examples.filter((it) => it.evidence)) {
    const lines = readFileSync(join(dir, log), "utf8").split("\n");
    expect(lines[evidence.line - 1]).toContain(evidence.text);
  }
  const { stdout } = await repo.run(ANALYZE);
  expect(stdout).toContain(`UNCONFIRMED examples/b.js log=${examples[1].log}\n`);
  expect(stdout).toMatch(
    /FAILED examples\/bug.js .*\n {2}product defect: .*\n {2}line \d+: TypeError/,
  );
  expect(stdout).toContain("# summary failed=5 swallowed=1 unconfirmed=1 confirmed=2 skipped=1\n");
  expect((await repo.run([...ANALYZE, "--quiet"])).stdout).not.toContain("CONFIRMED");
});

test("a hang is a fault that names its limit", async (context) => {
  needProgram(context, "python3");
  const python = 'if __name__ == "__main__": import time; time.sleep(600)';
  const repo = await ranRepo({ "a.js": HANG, "b.py": python }, { timeout: "300ms" });
  const hang = { verdict: "failed", cause: "unresolved", reason: expect.stringContaining("300ms") };
  expect(await repo.json(ANALYZE)).toMatchObject({ code: 1, examples: [hang, hang] });
});

test("names and log lines stay text", async () => {
  const line = String.raw`Error: a\x07\x1b]0;title\x07\x1b[2J\b\u202e\u0085b`;
  const repo = await ranRepo({ "a\nCONFIRMED b.js": `console.log("${line}")` });
  const { stdout } = await repo.run(ANALYZE);
  expect(stdout).toMatch(
    /^SWALLOWED examples\/a\\nCONFIRMED b.js log=.*\n.*\n {2}line 1: Error: a/,
  );
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{C}/u);
});

test("the command of a refusal mends it, and keeps the last run's choices", async () => {
  const repo = repoOf({ ...FINE, "chat.js": "// inquirer" });
  const missing = await repo.json(ANALYZE);
  expect(missing).toMatchObject(refused("missing"));
  expect((await repo.run(ANALYZE)).stdout).toContain(`Next: ${missing.next}\n`);
  await repo.run(["examples", "--filter", "examples/a.js", "--auto", "--include", "interactive"]);
  const partial = await repo.json([...ANALYZE, "--cwd", repo.dir], { cwd: repo.outside });
  expect(partial).toMatchObject(refused("partial", "examples/b.js"));
  expect(partial.next).toContain(` examples --include interactive --auto --cwd ${repo.dir}`);
  await follow(repo, partial);
  expect(await repo.json(ANALYZE)).toMatchObject({ code: 0, counts: { unconfirmed: 3 } });
});

test("age is told by content", async () => {
  const repo = await ranRepo({ ...FINE, "out.sh": "date > made.txt" });
  utimesSync(repo.path("examples/a.js"), 2e9, 2e9);
  repo.commit();
  expect(await repo.json(ANALYZE)).toMatchObject({ code: 0, state: "fresh" });
  for (const [path, before] of [
    ["src/a.js", "ok\n"],
    ["examples/new.js", null],
  ]) {
    repo.write({ [path]: "// edited\n" });
    expect(await repo.json(ANALYZE)).toMatchObject(refused("outdated", path));
    repo.write({ [path]: before });
  }
  expect((await repo.json(ANALYZE)).code).toBe(0);
  repo.write({
    ".git/info/exclude": "other.json\n",
    "other.json": { examples: { timeout: "1s" } },
  });
  const other = await repo.json([...ANALYZE, "--config", "other.json"]);
  expect(other).toMatchObject(refused("outdated", "config"));
});

test("an example that appeared during the run was not run", async () => {
  const repo = await ranRepo({ "a.sh": 'echo "true" > "$(dirname "$0")/late.sh"' });
  expect(await repo.json(ANALYZE)).toMatchObject(refused("outdated", "examples/late.sh"));
});

test("a lost log or a damaged record is no pass", async () => {
  const repo = await ranRepo(FINE);
  const { run, examples } = await repo.json(ANALYZE);
  rmSync(repo.path(examples[0].log));
  expect(await repo.json(ANALYZE)).toMatchObject(refused("damaged", "examples/a.js"));
  repo.write({ [`.verify/examples/${run}/record`]: "{" });
  const damaged = await repo.json(ANALYZE);
  expect(damaged).toMatchObject(refused("damaged", "record"));
  await follow(repo, damaged);
  expect((await repo.json(ANALYZE)).code).toBe(0);
});

async function hangingRun() {
  const repo = repoOf({ ...FINE, "z.js": HANG });
  const runner = repo.start(["examples"]);
  await runner.printed(/PASSED[\s\S]*PASSED/);
  return { repo, runner };
}

test.each(["SIGINT", "SIGKILL"])("a run that is going, then ended by %s", async (signal) => {
  const { repo, runner } = await hangingRun();
  const going = await repo.json(ANALYZE);
  expect(going).toMatchObject(refused("running", "examples/z.js"));
  expect(going.next).toMatch(/ examples logs --follow$/);
  runner.kill(signal);
  await runner.done;
  await expect
    .poll(() => repo.json(ANALYZE), { timeout: 60_000 })
    .toMatchObject(refused("incomplete", "examples/z.js"));
});

const EFFECT =
  /^\d+ +(?:\w*kill|pidfd_send_signal|rt_\w*sigqueueinfo|creat|mkdir|mknod|rmdir|(?:un|sym)?link|rename|f?truncate|f?ch(?:mod|own)|lchown|utime|futimes|\w*(?:set|remove)xattr|flock|connect|bind)\w*\(|^\d+ +open.*O_(?:WRONLY|RDWR|CREAT|TRUNC)/;

/** What a command and its children write or signal, and the programs that they start. */
async function traced(repo, command) {
  const trace = join(repo.outside, "trace");
  const args = ["-f", "-qq", "-s", "999", "-e", "signal=none", "-o", trace, "sh", "-c"];
  const { code } = await repo.spawn("strace", [...args, `exec ${command}`]).done;
  const calls = readFileSync(trace, "utf8").split("\n");
  const programs = calls.flatMap((it) => /^\d+ +execve\("[^"]*?([^"/]+)"/.exec(it)?.[1] ?? []);
  return {
    code,
    effects: calls.filter((it) => EFFECT.test(it) && !it.includes('"/dev/null"')),
    programs: [...new Set(programs)].sort(),
    examples: calls.filter((it) => /^\d+ +execve\(.*examples\//.test(it)),
  };
}

test("under strace it writes nothing, signals nothing and starts no example", async (context) => {
  needProgram(context, "strace", ["-o", "/dev/null", "true"]);
  const harmless = { effects: [], examples: [], programs: ["git", "node", "sh", "verify"] };
  const analyze = (repo) => traced(repo, "verify examples analyze");
  const repo = repoOf({ ...FINE, "bug.js": "null.x" });
  // An edit has to be hashed, and a touched file tempts git to refresh its index.
  repo.write({ "src/a.js": "edited\n", "src/new.js": "new\n" });
  utimesSync(repo.path("examples/a.js"), 1e9, 1e9);
  expect(await analyze(repo)).toEqual({ code: 75, ...harmless });
  await repo.run(["examples"]);
  expect(await analyze(repo)).toEqual({ code: 1, ...harmless });
  const { repo: busy, runner } = await hangingRun();
  expect(await analyze(busy)).toEqual({ code: 75, ...harmless });
  runner.kill("SIGINT");
  await runner.done;

  // The same trace does see each of these.
  const control = await traced(repo, "sh -c 'git status; kill -0 $$; node examples/a.js'");
  expect(control.effects.join("\n")).toMatch(/index\.lock[\s\S]* kill\(/);
  expect(control.examples).not.toEqual([]);
});

test("it imports nothing that could start an example", async () => {
  const starters = [];
  const moduleParsed = ({ id, importedIds, dynamicallyImportedIds }) => {
    if (/child_process|execa/.test([...importedIds, ...dynamicallyImportedIds].join()))
      starters.push(relative(".", id));
  };
  await build({
    input: "./src/cli/commands/examples-analyze.ts",
    external: (id) => !id.startsWith(".") && !isAbsolute(id),
    plugins: [{ name: "starters", moduleParsed }],
    logLevel: "silent",
    write: false,
  });
  expect(starters.sort()).toEqual([
    "src/git/git.ts",
    "src/system/ps.ts",
    "src/tools/go/test-cache.ts",
  ]);
});

test("an error in the cut middle of a log is found, and an unfinished search confirms nothing", async () => {
  const flood = "yes filler | head -n 200000";
  const around = (middle) => `${flood}; ${middle}; ${flood}; echo done`;
  const repo = await ranRepo(
    {
      "clean.sh": around("true"),
      "edge.sh": `yes | head -c ${2 ** 20 - 6}; echo TypeError: split; ${flood}; echo done`,
      "hidden.sh": around("echo RangeError: meant; echo TypeError: boom"),
      "many.sh": around("seq -f 'RangeError: meant %g' 20000"),
      "meant.sh": around("yes RangeError: meant | head -n 9000"),
    },
    { expect: { "examples/*": { output: "^done|RangeError: meant" } } },
  );
  const { code, examples } = await repo.json(ANALYZE);
  expect([code, ...examples.map((it) => [it.verdict, it.evidence?.text, it.searched])]).toEqual([
    1,
    ["confirmed", undefined, true],
    ["swallowed", "TypeError: split", true],
    ["swallowed", "TypeError: boom", true],
    ["unconfirmed", undefined, false],
    ["confirmed", undefined, true],
  ]);
  expect((await repo.run(ANALYZE)).stdout).toMatch(/The log lacks [\d,]+ bytes.*not all of which/);
});

test("a run in which all were skipped says that nothing is known", async () => {
  const repo = await ranRepo({ "chat.js": "// inquirer" });
  expect((await repo.run(ANALYZE)).stdout).toContain("nothing is known about the 1 skipped");
});

test("init installs the reader's skill, and uninstall removes it", async () => {
  const repo = repoOf(FINE);
  const shipped = readFileSync(
    new URL("../../skills/verify-examples/SKILL.md", import.meta.url),
    "utf8",
  );
  await repo.run(["init", "--agent", "claude,codex"]);
  for (const folder of [".claude", ".agents"]) {
    expect(repo.read(`${folder}/skills/verify-examples/SKILL.md`)).toBe(shipped);
  }
  await repo.run(["uninstall"]);
  expect(repo.git("status", "--porcelain", "-uall")).not.toContain("skills");
});
