// A pass in the working tree counts for a push only where the tree made no difference.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configOf, GatedRepo, noted } from "../rig/gate.js";
import { needProgram } from "../rig/needs.js";
import { puppet } from "../rig/puppet.js";
import { checkoutsOf, pushRepo, TEST } from "../rig/push.js";
import { Repo, tempDir, tempRepo } from "../rig/repo.js";

const IGNORED = "node_modules\nbuild\ncoverage\n*.log\n.env*\n.idea\n.DS_Store\n__pycache__\n";
const repoWith = (command, options = {}) =>
  pushRepo([noted("test", command)], {
    ...options,
    files: { ".gitignore": IGNORED, ...options.files },
  });

test("a committed file that this clone's own rule hides from a linter is checked by the push", async (context) => {
  needProgram(context, "ruff");
  const repo = pushRepo([{ name: "lint", run: "ruff check --no-cache ." }]);
  repo.commit({ "scratch.py": "import os\n", "a.py": "" });
  repo.write({ ".git/info/exclude": "scratch*\n" });
  expect((await repo.run()).code).toBe(0);
  const { code, text } = await repo.push();
  expect([code, text]).toEqual([1, expect.stringContaining(".git/info/exclude hides scratch.py")]);
});

describe("a commit that passes only in the working tree is refused, with what it lacks", () => {
  const needing = (path, fix = "git add -f") => [path, (repo) => repo.write({ [path]: "x" }), fix];
  test.for([
    needing("src/build/plan.js"),
    needing("coverage/index.js"),
    needing("src/coverage/lcov.info"),
    needing("test/fixtures/sample.log"),
    needing("test/fixtures/.env"),
    needing(".env.example"),
    needing("test/fixtures/node_modules/a/index.js"),
    ["uploads", (repo) => mkdirSync(repo.path("uploads")), ".gitkeep"],
    ["gone", (repo) => repo.write({ "gone/__pycache__/a.pyc": "" }), ".gitkeep"],
  ])("%s", async ([path, make, fix]) => {
    const repo = repoWith(`ls ${path}`);
    make(repo);
    repo.commit({ "src/b.js": "" });
    const status = await repo.run().then(() => repo.json(["status"]));
    expect(status).toMatchObject({ verified: true, push: { place: "checkout" } });
    const { code, text } = await repo.push();
    expect([code, repo.ran()]).toEqual([1, ["test", "test"]]);
    expect(text).toMatch(
      new RegExp(`passes in your working tree, but .*${path}[\\s\\S]*Next: .*${fix}`),
    );
  });

  test("a log that the code names", async () => {
    const repo = repoWith("sh check.sh", { files: { "check.sh": "cat expected.log" } });
    repo.commit({ "expected.log": "", "src/b.js": "" });
    expect([(await repo.run()).code, (await repo.push()).code]).toEqual([0, 1]);
  });

  test("a repository inside this one", async () => {
    const repo = repoWith("ls vendor/x");
    repo.git("clone", "-q", tempRepo({ x: "" }).dir, "vendor");
    repo.commit();
    expect((await repo.run()).code).toBe(0);
    expect((await repo.push()).text).toMatch(/refused[\s\S]*vendor is a repository of its own/);
  });

  test("line ends that git takes out", async () => {
    const repo = repoWith("od -c data.js | grep -q '\\\\r'", {
      files: { ".gitattributes": "* text=auto" },
    });
    repo.commit({ "data.js": "a\r\n" });
    expect((await repo.run()).code).toBe(0);
    expect((await repo.push()).text).toMatch(/refused[\s\S]*data.js has other line ends/);
  });

  test("a file outside a sparse checkout that the change breaks", async () => {
    const repo = repoWith("test ! -e lib/b.sh || sh lib/b.sh", {
      files: { "lib/b.sh": "grep -q ^ok src/a.js" },
    });
    repo.git("sparse-checkout", "set", "src");
    repo.commit({ "src/a.js": "broken\n" });
    expect([(await repo.run()).code, (await repo.push()).code]).toEqual([0, 1]);
  });

  test("a file that only a variable leads to", async () => {
    const repo = repoWith('test -e "$PROJECT/new.js"');
    repo.commit({ "src/b.js": "" });
    repo.write({ "new.js": "" }).env.PROJECT = repo.dir;
    expect((await repo.push()).text).toMatch(/refused[\s\S]*the commit lacks new.js/);
  });
});

test("editors' files, reports, logs, caches and .env cost no second run", async () => {
  const repo = repoWith("grep -q 1 .env");
  const names = [".idea/workspace.xml", "src/.DS_Store", "coverage/lcov.info", "debug.log", ".env"];
  repo.write(Object.fromEntries([...names, "src/__pycache__/a.pyc"].map((name) => [name, "1"])));
  repo.git("worktree", "add", "-q", "--detach", "inner");
  repo.write({ ".git/info/exclude": "inner\n" }).commit({ "src/b.js": "" });
  expect((await repo.json(["status"])).push).toEqual({ place: "working tree" });
  await repo.run();
  expect((await repo.json(["status"])).push).toEqual({ place: "nowhere" });
  expect([(await repo.push()).code, repo.ran(), checkoutsOf(repo)]).toEqual([0, ["test"], []]);
});

test("an edit during a push moves it to the private checkout", async () => {
  const check = await puppet();
  const repo = pushRepo([{ name: "test", run: check.command }]);
  repo.commit({ "src/b.js": "" });
  const push = repo.push();
  const first = await check.next();
  repo.write({ "src/a.js": "half typed" });
  first.exit(1);
  const second = await check.next();
  second.exit(0);
  expect([first.cwd, second.cwd === repo.dir, (await push).code]).toEqual([repo.dir, false, 0]);
});

test.for(["above it", "through a link"])(
  "a worktree whose packages resolve %s gives no pass",
  async (way) => {
    const repo = repoWith(`node -e 'process.exit(require("lib"))'`, {
      files: {
        "package.json": { private: true, workspaces: ["packages/*"] },
        "packages/lib/package.json": { name: "lib", version: "1.0.0" },
        "packages/lib/index.js": "module.exports = 0;\n",
      },
    });
    await repo.spawn("npm", ["install", "--offline"]).done;
    const other = new GatedRepo(way === "above it" ? repo.path("inner") : tempDir());
    repo.git("worktree", "add", "-q", "-b", "other", other.dir);
    if (way !== "above it") symlinkSync(repo.path("node_modules"), other.path("node_modules"));
    other.write({ "packages/lib/index.js": "module.exports = 1;\n" });
    expect(await other.json()).toMatchObject({
      code: 69,
      reason: expect.stringContaining("lib resolves to"),
    });
  },
);

describe("nothing unseen is trusted", () => {
  test("a tag at an old commit of main, and prose on top of one", async () => {
    const repo = pushRepo();
    const broken = repo.commit({ "src/a.js": "broken\n" });
    repo.commit({ "src/a.js": "ok again\n" });
    expect((await repo.push()).code).toBe(0);
    repo.git("tag", "v1", broken);
    expect((await repo.push("origin", "v1")).code).toBe(1);
    repo.git("switch", "-qc", "prose", broken);
    repo.commit({ "README.md": "# Hello\n" });
    expect((await repo.push("origin", "prose")).code).toBe(1);
  });

  test("but prose on an earlier tip of main runs nothing", async () => {
    const repo = pushRepo();
    repo.git("branch", "prose");
    repo.commit({ "src/b.js": "" });
    await repo.push();
    repo.git("switch", "-q", "prose");
    repo.commit({ "README.md": "# Hello\n" });
    expect([(await repo.push("origin", "prose")).code, repo.ran()]).toEqual([0, ["test"]]);
  });

  test("a failure outranks nothing changed, until the content passes", async () => {
    const repo = repoWith('ls "$RAN-ok" || exit 1');
    expect([(await repo.run()).code, (await repo.run(["status"])).code]).toEqual([1, 1]);
    expect((await repo.push("origin", "main:copy")).code).toBe(1);
    writeFileSync(`${repo.env.RAN}-ok`, "");
    await repo.run();
    expect([
      (await repo.run(["status"])).code,
      (await repo.push("origin", "main:copy")).code,
    ]).toEqual([0, 0]);
  });

  test("published history from before the gate is mirrored, and skipRefs can name the remote", async () => {
    const repo = pushRepo([TEST], { files: { "verify.config.json": "" } });
    const old = repo.commit({ "verify.config.json": null, "src/needed.js": null });
    repo.git("tag", "v0", old);
    const config = (push) => ({ "verify.config.json": configOf([TEST], { push }) });
    const gated = repo.commit(config({}));
    repo.commit({ "src/needed.js": "" });
    repo.git("push", "-q", "--no-verify", "origin", "main");
    const backup = new Repo(tempDir());
    backup.git("init", "-q", "--bare");
    repo.git("remote", "add", "backup", backup.dir);
    expect((await repo.push("--mirror", "backup")).code).toBe(0);
    repo.git("tag", "v1", gated);
    expect((await repo.push("--mirror", "backup")).code).toBe(1);
    repo.commit(config({ skipRefs: ["backup/*"] }));
    expect((await repo.push("--mirror", "backup")).code).toBe(0);
    expect((await repo.push("origin", "v1")).code).toBe(1);
  });

  test("a submodule's commit that its remote lacks, unless this push sends it", async () => {
    const [repo, module] = [pushRepo(), tempRepo({ x: "one" }).publish()];
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", module.dir, "sub");
    new Repo(repo.path("sub")).commit({ x: "two" });
    repo.commit();
    expect((await repo.push()).text).toMatch(/submodule sub is not known to have/);
    expect((await repo.push("--recurse-submodules=on-demand")).code).toBe(0);
    expect(module.git("show", "main:x")).toBe("two");
  });
});
