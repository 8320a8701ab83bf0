import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pushRepo } from "../rig/push.js";
import { Repo, tempDir } from "../rig/repo.js";

const CHECKS = [
  { name: "spell", run: "! grep -qs bad README.md", docs: true },
  { name: "lib", run: "! grep -rqs bad lib", paths: ["lib/**"] },
  { name: "test", run: "test -e src/a.js && ! grep -rqs bad src && sh test/guide.sh" },
];
const FILES = { "docs/guide.md": "ok\n", "test/guide.sh": "! grep -qs bad docs/guide.md\n" };

/** Runs everything, with no classes and no receipts. */
function oracle(cwd) {
  return CHECKS.every(({ run }) => spawnSync("sh", ["-c", run], { cwd }).status === 0);
}

function oracleOnCommit(repo, ref) {
  const copy = new Repo(tempDir());
  copy.git("clone", "-q", "--no-checkout", "--shared", repo.dir, ".");
  copy.git("checkout", "-q", "--detach", repo.git("rev-parse", ref));
  return oracle(copy.dir);
}

const path = fc.constantFrom("src/a.js", "src/b.js", "lib/c.js", "README.md", "docs/guide.md");
const branch = fc.constantFrom("main", "side");
const move = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(fc.constant("edit"), path, fc.constantFrom("ok", "fine", "bad")),
  },
  { weight: 1, arbitrary: fc.tuple(fc.constant("remove"), path) },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom("stage", "undo", "mend")) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("commit")) },
  { weight: 1, arbitrary: fc.tuple(fc.constant("switch"), branch) },
  {
    weight: 3,
    arbitrary: fc.tuple(fc.constant("ask"), fc.constantFrom([], [], ["status"], ["--keep-going"])),
  },
  {
    weight: 4,
    arbitrary: fc.tuple(fc.constant("push"), fc.constantFrom("HEAD", "HEAD", "main", "side")),
  },
);

test("over random edits, commits, switches, runs and pushes, the gate agrees with an oracle", async () => {
  const seen = new Set();
  const agree = (door, code, truth, text) => {
    seen.add(`${door} ${truth}`);
    // `status` may also say no to good content, which has simply not been checked yet.
    if (door !== "status" || code === 0) expect(code === 0, text).toBe(truth);
  };
  const moves = {
    edit: (repo, name, text) => repo.write({ [name]: `${text}\n` }),
    remove: (repo, name) => repo.write({ [name]: "" }).write({ [name]: null }),
    stage: (repo) => repo.git("add", "-A"),
    undo: (repo) =>
      repo.git("reset", "-q", "--hard", repo.git("rev-list", "-2", "HEAD").slice(-40)),
    mend: (repo) => repo.git("restore", "--source=origin/main", "."),
    commit: (repo) => repo.commit(),
    switch: (repo, name) => repo.git("checkout", "-qf", name),
    ask: async (repo, args) => {
      const { code, text } = await repo.run(args);
      agree(args[0] === "status" ? "status" : "verify", code, oracle(repo.dir), text);
    },
    push: async (repo, name) => {
      const { code, text } = await repo.push("--force", "origin", name);
      agree("push", code, oracleOnCommit(repo, name), text);
    },
  };
  const property = fc.asyncProperty(
    fc.array(move, { minLength: 30, maxLength: 30 }),
    async (plays) => {
      const repo = pushRepo(CHECKS, { files: FILES });
      repo.git("branch", "side");
      for (const [name, ...args] of plays) await moves[name](repo, ...args);
    },
  );
  const numRuns = Number(process.env.ORACLE_RUNS ?? 6);
  await fc.assert(property, { seed: 2024, numRuns, unbiased: true, endOnFailure: true });
  expect([...seen]).toEqual(
    expect.arrayContaining(["verify true", "verify false", "push true", "push false"]),
  );
}, 600_000);
