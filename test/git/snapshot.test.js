import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { comparer } from "../../src/git/content.ts";
import { LOCAL_GIT_VARIABLES } from "../../src/git/environment.ts";
import { findRepository } from "../../src/git/repository.ts";
import { takeSnapshot } from "../../src/git/snapshot.ts";
import { Repo, tempRepo } from "../rig/repo.js";

const snapshot = async (repo) => takeSnapshot(await findRepository(repo.dir));
const edited = async (repo) => (await snapshot(repo)).edits.map(({ path }) => path).sort();

/** How the working tree's snapshot differs from the commit that git then makes of it. */
async function versusCommit(repo) {
  const before = await snapshot(repo);
  return comparer(repo.dir)(before, { tree: repo.commit(), edits: [] });
}

test("the list of git's local variables is complete", () => {
  const names = tempRepo().git("rev-parse", "--local-env-vars").split("\n");
  expect(LOCAL_GIT_VARIABLES).toEqual(expect.arrayContaining(names));
});

test.each(["--assume-unchanged", "--skip-worktree"])(
  "an edit hidden by %s is content",
  async (flag) => {
    const repo = tempRepo({ a: "1", b: "1" });
    repo.git("update-index", flag, "a", "b");
    expect(await edited(repo.write({ a: "2" }))).toEqual(["a"]);
  },
);

test("files outside a sparse checkout are not deletions", async () => {
  const repo = tempRepo({ "in/a": "1", "out/b": "1" });
  repo.git("sparse-checkout", "set", "in");
  expect(await snapshot(repo)).toMatchObject({ edits: [], absent: ["out/b"] });
});

test("autocrlf and clean filters do not set the working tree apart from its commit", async () => {
  const repo = tempRepo({ ".gitattributes": "*.up filter=upper\n" });
  repo.git("config", "core.autocrlf", "true");
  repo.git("config", "filter.upper.clean", "tr a-z A-Z");
  expect(await versusCommit(repo.write({ "a.txt": "1\r\n2\r\n", "b.up": "low" }))).toEqual([]);
});

test("core.fileMode=false is honoured", async () => {
  const repo = tempRepo({ a: "1" });
  repo.git("config", "core.fileMode", "false");
  chmodSync(repo.write({ a: "2", b: "#!/bin/sh" }).path("a"), 0o755);
  expect(await versusCommit(repo)).toEqual([]);
});

test("user settings hide nothing", async () => {
  const repo = tempRepo({ old: "some text\n" });
  repo.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    tempRepo({ x: "1" }).dir,
    "sub",
  );
  repo.commit();
  const settings = {
    "status.showUntrackedFiles": "no",
    "diff.ignoreSubmodules": "all",
    "diff.renames": "copies",
    "diff.relative": "true",
    "submodule.sub.ignore": "all",
  };
  for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
  repo.git("mv", "old", "né");
  repo.write({ "dir/new": "", "sub/x": "2" });
  expect(await edited(repo)).toEqual(["dir/new", "né", "old", "sub"]);
});

test("each edit inside a submodule is another content", async () => {
  const repo = tempRepo({ a: "1" });
  repo.git(
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    "-q",
    tempRepo({ x: "1" }).dir,
    "sub",
  );
  repo.commit();
  const first = await snapshot(repo.write({ "sub/x": "2" }));
  const second = await snapshot(repo.write({ "sub/x": "3" }));
  expect(await comparer(repo.dir)(first, second)).toHaveLength(1);
  new Repo(repo.path("sub")).commit();
  expect(await versusCommit(repo)).toEqual([]);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is content", async () => {
  const repo = tempRepo({ a: "1" });
  writeFileSync(Buffer.concat([Buffer.from(`${repo.dir}/`), Buffer.from([0xe9, 0x2e, 0x63])]), "1");
  expect(await edited(repo)).toHaveLength(1);
  expect(await versusCommit(repo)).toEqual([]);
});

test("a conflict's files are content as they stand", async () => {
  const repo = tempRepo({ a: "1\n" });
  repo.git("switch", "-qc", "other");
  repo.commit({ a: "2\n" });
  repo.git("switch", "-q", "main");
  repo.commit({ a: "3\n" });
  expect(() => repo.git("merge", "other")).toThrow();
  expect(await versusCommit(repo)).toEqual([]);
});

test.each(["sha1", "sha256"])(
  "after any edits, a %s snapshot is what git commits",
  async (format) => {
    const actions = {
      write: (repo, name, text) => repo.write({ [name]: text }),
      remove: () => {},
      link: (repo, name, text) => symlinkSync(`to${text}`, repo.path(name)),
      script: (repo, name, text) => repo.write({ [name]: `#!${text}` }),
      folder: (repo, name, text) => repo.write({ [`${name}/inner`]: text }),
      empty: (repo, name) => mkdirSync(repo.path(name)),
    };
    const staging = {
      none: [],
      add: ["add", "-A"],
      intend: ["add", "-N", "."],
      drop: ["rm", "-rqf", "--cached", "--ignore-unmatch", "."],
    };
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(actions)),
      fc.constantFrom("a", "b c", "ü\n\\"),
      fc.constantFrom("1", "2"),
      fc.constantFrom(...Object.keys(staging)),
    );
    const repo = tempRepo({ a: "1" }, [`--object-format=${format}`]);
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 1, maxLength: 4 }),
      async (steps) => {
        for (const [action, name, text, stage] of steps) {
          rmSync(repo.path(name), { recursive: true, force: true });
          actions[action](repo, name, text);
          if (stage !== "none") repo.git(...staging[stage]);
        }
        expect(await versusCommit(repo)).toEqual([]);
        expect(existsSync(repo.path(".git/index.lock"))).toBe(false);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 40 });
  },
);

test("an edit that is hidden between two looks at one repository is seen", async () => {
  const repo = tempRepo({ "a.js": "a" });
  const found = await findRepository(repo.dir);
  expect((await takeSnapshot(found)).edits).toEqual([]);
  repo.git("update-index", "--assume-unchanged", "a.js");
  repo.write({ "a.js": "b" });
  expect((await takeSnapshot(found)).edits.map(({ path }) => path)).toEqual(["a.js"]);
});

test("a store that another run is just making is no content", async () => {
  const repo = tempRepo({ a: "" }).write({ ".verify/.gitignore": "" });
  expect((await takeSnapshot(await findRepository(repo.dir))).edits).toEqual([]);
});

test("an untracked coverage report is no content, but a folder of the project's by that name is", async () => {
  const own = ["src/coverage/index.html", "coverage/notes.js", ".coverage.toml", "test/lcov.info"];
  const made = [
    "coverage/tmp/coverage-1-2-0.json",
    "a/coverage/lcov.info",
    "a/coverage/b/index.html",
  ];
  const files = [
    ...own,
    ...made,
    ".coverage",
    "coverage.xml",
    ".nyc_output/1.json",
    "coverage/lcov.info",
  ];
  const repo = tempRepo({ b: "" }).write(Object.fromEntries(files.map((it) => [it, ""])));
  expect(await edited(repo)).toEqual(own.sort());
});
