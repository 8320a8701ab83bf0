import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { binDir, GatedRepo } from "../rig/gate.js";
import { online } from "../rig/isolate.js";
import {
  LEFTHOOK,
  LOCAL,
  managedRepo,
  passesAtOnce,
  REMOTE,
  recipeOf,
  refused,
  SCRIPT,
} from "../rig/managers.js";
import { ifThorough } from "../rig/needs.js";
import { Repo, tempRepo } from "../rig/repo.js";
import { init, linkGate, publishedRepo } from "../rig/setup.js";
import { prebuiltSourceRepo } from "../rig/source.js";

const BROKEN = { "src/a.js": "bad\n" };
const LEGACY = ".git/hooks/pre-push.legacy";
const CONFIG = ".pre-commit-config.yaml";
const publish = (repo) => repo.git("push", "-q", "--no-verify", "-u", "origin", "main");

function branch(repo, name, files) {
  repo.git("checkout", "-q", "-b", name, "main");
  repo.commit(files);
  repo.git("checkout", "-q", "main");
}

const SETUPS = [
  { manager: "lefthook", whole: true },
  { manager: "prek", whole: true },
  ...ifThorough({ manager: "prek", whole: false }),
  { manager: "pre-commit", whole: false },
];

async function setUp(context, { manager, whole }) {
  const repo = await managedRepo(context, manager);
  if (whole) await init(repo);
  return repo;
}

describe.for(SETUPS)("under $manager, after init: $whole", (setup) => {
  test("the commit is checked, wherever the fix lies", async (context) => {
    const repo = await setUp(context, setup);
    repo.commit(BROKEN);
    repo.write({ "src/a.js": "ok, staged\n" }).git("add", "-A");
    await refused(repo, "main");
    repo.git("reset", "-q", "--hard", "HEAD~");
    publish(repo);

    repo.commit({ "src/needed.js": null });
    repo.write({ "src/needed.js": "", "README.md": "# Unstaged\n" });
    await refused(repo, "main");
    expect(repo.read("README.md")).toBe("# Unstaged\n");
    repo.git("reset", "-q", "--hard", "origin/main");

    branch(repo, "elsewhere", BROKEN);
    await refused(repo, "elsewhere");
    repo.git("tag", "-a", "-m", "one", "v1", "elsewhere");
    await refused(repo, "v1");

    repo.git("push", "-q", "--no-verify", "origin", "elsewhere");
    repo.git("checkout", "-q", "elsewhere");
    repo.commit({}, "empty");
    await refused(repo, "elsewhere");
    await passesAtOnce(repo, "--delete", "elsewhere");
  });

  test("a force push is checked for what it takes away, and prose is not", async (context) => {
    const repo = await setUp(context, setup);
    const broken = repo.commit(BROKEN);
    repo.commit({ "src/a.js": "ok again\n" });
    publish(repo);
    repo.commit({ "README.md": "# Prose\n" });
    await passesAtOnce(repo, "main");
    repo.git("reset", "-q", "--hard", broken);
    repo.commit({ "README.md": "# Only prose\n" });
    await refused(repo, "--force", "main");
  });
});

// After init, prek and pre-commit run the same script first, so this is enough for the slower one.
describe.for([...SETUPS, { manager: "pre-commit", whole: true }])(
  "under $manager, after init: $whole",
  (setup) => {
    const { whole } = setup;

    test("a run by hand counts, and no second ref passes in silence", async (context) => {
      const repo = await setUp(context, setup);
      publish(repo);
      repo.commit({ "src/a.js": "ok too\n" });
      expect((await repo.run()).code).toBe(0);
      branch(repo, "second", BROKEN);
      expect((await repo.run(["doctor"])).code).toBe(whole ? 0 : 1);
      if (!whole) {
        expect(await passesAtOnce(repo, "main", "second")).toContain("is NOT verified");
        return;
      }
      await refused(repo, "main", "second");
      expect(await passesAtOnce(repo, "main")).not.toContain("NOT verified");
      repo.git("push", "-q", "--no-verify", "origin", "second");
      repo.git("tag", "v2", "second");
      await refused(repo, "v2");
    });
  },
);

describe.for(["prek", "pre-commit"])("%s", (manager) => {
  test("run by hand, it checks the last commit", async (context) => {
    const repo = await managedRepo(context, manager);
    const byHand = async () => {
      const { code } = await repo.spawn(manager, ["run", "--hook-stage", "pre-push"]).done;
      return { code, ran: repo.ran() };
    };
    expect(await byHand()).toEqual({ code: 0, ran: ["test"] });
    repo.commit(BROKEN);
    publish(repo);
    expect(await byHand()).toEqual({ code: 1, ran: ["test"] });
  });
});

describe.for(["prek", ...ifThorough("pre-commit")])("%s", (manager) => {
  test("it installs the gate from a clone of this project", async (context) => {
    const source = prebuiltSourceRepo();
    const recipe = REMOTE.replace("URL_OF_VERIFY_GATE", source.dir);
    const repo = await managedRepo(context, manager, {
      [CONFIG]: recipe.replace("COMMIT", source.git("rev-parse", "HEAD")),
    });
    Object.assign(repo.env, online());
    publish(repo);
    repo.commit({ "src/a.js": "ok too\n" });
    expect((await repo.run()).code).toBe(0);
    // From here on, only the manager's own install can supply the gate.
    new Repo(repo.outside).write({ "bin/verify-gate": "#!/bin/sh\nexit 9\n" });
    repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;
    await passesAtOnce(repo, "main");
    repo.commit(BROKEN);
    await refused(repo, "main");
    expect((await init(repo)).notes).toEqual([]);
  });
});

test("npm pack prints only the tarball's name, which older pre-commit relies on", () => {
  const repo = tempRepo({
    ".npmrc": readFileSync(".npmrc"),
    "package.json": { name: "a", version: "1.0.0", scripts: { prepare: "echo building" } },
  });
  const printed = execFileSync("npm", ["pack"], { cwd: repo.dir, encoding: "utf8", stdio: "pipe" });
  expect(printed).toBe("a-1.0.0.tgz\n");
});

test("an earlier hook keeps its input, and uninstall gives it back", async (context) => {
  const repo = await managedRepo(context, "prek");
  const earlier = '#!/bin/sh\ncat > "$RAN.refs"\n';
  await init(repo.write({ [LEGACY]: earlier }));
  expect((await init(repo)).actions).toEqual([]);
  expect((await repo.push("origin", "main")).code).toBe(0);
  expect(readFileSync(`${repo.env.RAN}.refs`, "utf8")).toContain("refs/heads/main");
  await repo.run(["uninstall"]);
  expect(repo.read(LEGACY)).toBe(earlier);
  expect(existsSync(repo.path(`${LEGACY}.last`))).toBe(false);
});

test.each([
  ["lefthook.yml", [LEFTHOOK, SCRIPT]],
  [CONFIG, [LOCAL.replace("repos:\n  ", "").replaceAll("\n  ", "\n")]],
])("for %s, init prints the manual's recipe", async (file, recipes) => {
  const { notes } = await init(publishedRepo({ [file]: "\n" }));
  for (const recipe of recipes) expect(notes.join().replaceAll("\n  ", "\n")).toContain(recipe);
});

const OTHER_JOB = "    other.sh:\n      use_stdin: true\n";
test.each([
  ["use_stdin", "lefthook.yml", LEFTHOOK.replace("      use_stdin: true\n", OTHER_JOB)],
  ["parallel", "lefthook.yml", `${LEFTHOOK}${OTHER_JOB}  parallel: true\n`],
  ["as a command", "lefthook.yml", "pre-push:\n  jobs:\n    - run: verify-gate hook pre-push\n"],
  ["always_run", CONFIG, LOCAL.replace("  always_run", "- id: other\n        always_run")],
  ["pass_filenames", CONFIG, LOCAL.replace("pass_filenames: false", "")],
  ["stages", CONFIG, `${REMOTE}        stages: [pre-commit]\n`],
])("doctor finds a mistake in the recipe: %s", async (mistake, file, text) => {
  const repo = publishedRepo({ ...recipeOf(file === CONFIG ? "prek" : "lefthook"), [file]: text });
  const { findings } = await repo.json(["doctor"]);
  expect(findings.find(({ problem }) => problem.startsWith(file))?.problem).toContain(mistake);
});

test.for(["lefthook", "prek"])(
  "under %s a new worktree uses the main checkout's gate",
  async (manager, context) => {
    const empty = manager === "prek" ? { [CONFIG]: "repos: []\n" } : { "lefthook.yml": LEFTHOOK };
    const repo = await managedRepo(context, manager, { ...empty, ".gitignore": "node_modules\n" });
    linkGate(repo);
    symlinkSync(binDir, repo.path("node_modules/.bin"));
    const [note] = (await init(repo)).notes;
    const lines = /:\n((?: {2}.*\n)+)Then run/.exec(note)[1];
    const script = { ".lefthook/pre-push/verify-gate.sh": lines.replace(/^ {2}/gm, "") };
    repo.commit(manager === "prek" ? { [CONFIG]: `repos:\n${lines}` } : script);
    publish(repo);
    expect((await repo.json(["doctor"])).findings).toEqual([]);
    const linked = Object.assign(new GatedRepo(join(repo.outside, "linked")), {
      remote: repo.remote,
    });
    repo.git("worktree", "add", "-q", linked.dir);
    linked.env = { ...repo.env, PATH: repo.env.PATH.replace(binDir + delimiter, "") };
    linked.commit(BROKEN);
    await refused(linked, "HEAD");
    linked.commit({ "src/a.js": "ok again\n" });
    const { code, text } = await linked.push("origin", "HEAD");
    expect(code, text).toBe(0);
  },
);
