import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { detectIn, outline } from "./rig.js";

const FILE = ".github/workflows/ci.yml";
const SCRIPTS = { lint: "eslint .", test: "vitest run", types: "tsc --noEmit" };
const run = (step) => (typeof step === "string" ? { run: step } : step);
const job = (steps, keys) => ({ "runs-on": "ubuntu-latest", ...keys, steps: steps.map(run) });

function repo(jobs, scripts = {}, files = {}) {
  const workflow = { on: ["pull_request"], jobs: Array.isArray(jobs) ? { ci: job(jobs) } : jobs };
  return {
    "package.json": { scripts: { ...SCRIPTS, ...scripts } },
    [FILE]: stringify(workflow),
    ...files,
  };
}

const checksOf = ({ steps }) => steps.flatMap((step) => step.parallel ?? step.serial ?? [step]);
const runs = async (files) =>
  checksOf(await detectIn(files))
    .filter((it) => !it.needs)
    .map((it) => it.run ?? it.fix);

test("CI's checks replace the guesses, each with its line, and the rest is offered or listed", async () => {
  const steps = [{ uses: "actions/checkout@v5" }, "npm ci\nnpm run contracts\nnpm test\n"];
  const found = await detectIn(repo(steps, { contracts: "node contracts.js" }));
  expect(checksOf(found).map(({ run, source }) => `${source} ${run}`)).toEqual([
    `${FILE}:10 npm run contracts`,
    `${FILE}:11 npm test`,
  ]);
  expect(checksOf({ steps: found.offered }).map((it) => it.run)).toEqual([
    "npm run lint",
    "npm run types",
  ]);
  expect(found.leftOut.map(({ source, command }) => `${source} ${command}`)).toEqual([
    `${FILE}:7 actions/checkout`,
    `${FILE}:9 npm ci`,
  ]);
});

describe("never run", () => {
  test.for([
    ["git config --global user.name ci", "changes this machine"],
    ["sudo make check", "needs root"],
    ["npm publish", "publishes"],
    ["npx pkg-pr-new publish", "publishes"],
    ["sed -i s/a/b/ src/a.js", "edits sources"],
    ["npx jest -u", "edits sources"],
    ["npx prettier --write .", "edits sources"],
    ["npm run ship", "publishes", { ship: "node build.js; npm publish" }],
    [
      "./check.sh",
      "publishes",
      {},
      { "check.sh": '#!/bin/sh\n[ -z "$KEY" ] || sh ci/more.sh', "ci/more.sh": "twine upload a" },
    ],
    ["node check.js", "publishes", {}, { "check.js": 'execFileSync("npm", ["publish"])' }],
    [
      "make check",
      "needs root",
      {},
      { Makefile: "check: tools\n\ttouch $(X)\ntools:\n\tsudo cp a $(B)\n" },
    ],
    ["npm run gen\ngit diff --exit-code", "edits sources", { gen: "node make.js" }],
    ["npm run bench", "no check", { bench: "node bench.js" }],
    ["npx jest --shard ${{ needs.a.outputs.b }}", "expression"],
    ["npx jest $GITHUB_SHA", "GITHUB_SHA"],
    ["npx jest $SUITE-unit", "SUITE"],
    ["npx jest || true", "lets it fail"],
    [{ run: "npx jest", "continue-on-error": true }, "lets it fail"],
    [{ run: "npx jest", if: "github.ref == 'refs/heads/main'" }, "does not run for a pull request"],
    [{ run: "npm run x", if: "steps.a.outputs.b" }, "does not always", { x: "node x.js" }],
    [{ run: "npm run x", env: { KEY: "${{ secrets.KEY }}" } }, "secrets", { x: "node x.js" }],
    [{ run: "npx jest", "working-directory": "../other" }, "outside"],
    ["mystery --all", "no known check"],
    ["corepack enable", "changes this machine"],
    ["node pin.js", "rewrite a manifest", {}, { "pin.js": 'writeFileSync("./package.json", a)' }],
    [{ run: "mystery --all", name: "Lint" }, "no known check"],
    ["gh release download v1", "asks the network"],
    ["gh release create v1", "publishes"],
    ["rustup toolchain list", "no known check"],
    ["python -m build", "builds the package"],
    ["find . | xargs -n 1 sed -i s/a/b/", "edits sources"],
    [{ run: "npx jest", if: "runner.os == 'Windows'" }, "on this system"],
    [
      "npm run gen\nnpm run diffcheck",
      "edits sources",
      { gen: "node g.js", diffcheck: "node d.js" },
    ],
    [
      "npm run check:links",
      "network",
      { "check:links": "node links.js" },
      { "links.js": "fetch(a)" },
    ],
  ])("%j", async ([step, reason, scripts, files]) => {
    const found = await detectIn(repo(["npm test", step], scripts, files));
    expect(checksOf(found).map((it) => it.run)).toEqual(["npm test"]);
    expect(found.leftOut[0].reason).toContain(reason);
  });
});

test("a linter with no checking mode is uncovered, and a job that only compiles is a check", async () => {
  const files = { Makefile: "lint:\n\tcd src && rubocop -a\n", "go.mod": "module m\n" };
  const found = await detectIn(
    repo({ a: job(["make lint"]), b: job(["go build ./..."]) }, {}, files),
  );
  const fromCi = checksOf(found).filter((it) => it.source?.startsWith(FILE));
  expect(fromCi.map((it) => [it.run ?? it.fix, it.needs])).toEqual([
    ["make lint", expect.stringContaining("edit sources")],
    ["go build ./...", undefined],
  ]);
});

test.for([
  [
    "a fallback that fails too",
    ["npm run lint || (npm run lint -- --fix; git diff; exit 1)"],
    {},
    "npm run lint",
  ],
  [
    "a pattern rule that leads on",
    ["make style"],
    {
      Makefile: "include Makefile.common\n",
      "Makefile.common": "%: common-% ;\ncommon-style:\n\tgo vet ./...\n",
    },
    "make style",
  ],
  [
    "hooks where no job lints",
    [],
    { ".pre-commit-config.yaml": "repos: []\n" },
    "pre-commit run --all-files",
  ],
])("a check is found behind %s", async ([, steps, files, command]) => {
  expect(await runs(repo([...steps, "npm test"], {}, files))).toContain(command);
});

test("a check that cannot be told apart from sudo is marked, for a warning", async () => {
  const { leftOut } = await detectIn(
    repo(["npm run lint", "sudo npx vitest run", "sudo apt update"]),
  );
  expect(leftOut.map(({ code }) => code)).toEqual(["unsafe-check", undefined]);
});

test("a script that also publishes gives up its checks alone", async () => {
  const scripts = { all: "npm run lint && npm test && npm publish" };
  expect(await runs(repo(["npm run all"], scripts))).toEqual(["npm run lint", "npm test"]);
});

describe("uncovered", () => {
  const suite = { "test:more": "jest", e2e: "playwright test" };
  test.for([
    ["a browser", job(["npm run e2e"])],
    ["a browser", job(["npx playwright install", "npm run test:more"])],
    ["the service db", job(["npm run test:more"], { services: { db: { image: "postgres" } } })],
    ["a service that CI starts", job(["docker compose up -d", "npm run test:more"])],
    ["a service that CI starts", job(["./collector &", "npm run test:more"])],
    ["a browser", job(["npm run test:more"], { name: "GUI tests" })],
    ["a browser", job([{ run: "npm run test:more", name: "Test in browsers" }])],
    ["secrets (KEY)", job([{ run: "npm run test:more", env: { KEY: "${{ secrets.KEY }}" } }])],
  ])("a suite that needs %s", async ([needs, more]) => {
    const found = await detectIn(repo({ unit: job(["npm test"]), more }, suite));
    expect(checksOf(found).map((it) => it.needs)).toEqual([undefined, needs]);
  });

  test("but the only tests run without their secrets, as for a fork", async () => {
    const [check] = checksOf(
      await detectIn(repo([{ run: "npm test", env: { KEY: "${{ secrets.KEY }}" } }])),
    );
    expect([check.needs, check.env]).toEqual([undefined, { KEY: "" }]);
  });

  test("a side linter, where it is not installed", async () => {
    const [typos] = checksOf(await detectIn(repo([{ uses: "crate-ci/typos@v1" }, "npm test"])));
    expect(typos).toMatchObject({ run: "typos", requires: { commands: ["typos"] } });
  });
});

test("one variant is enough for systems and versions, but not for anything else", async () => {
  const matrix = { os: ["windows-latest", "ubuntu-latest"], node: [20, 22], mode: ["a", "b"] };
  const steps = [
    { run: "npm run lint", if: "matrix.node == 22 && runner.os == 'Linux'" },
    { run: "npx jest --windows", if: "runner.os == 'Windows'" },
    {
      run: "npx jest",
      env: { MODE: "${{ matrix.mode }}", NODE: "${{ matrix.node }}", FORCE_COLOR: 1 },
    },
  ];
  const found = await detectIn(
    repo({ ci: job(steps, { "runs-on": "${{ matrix.os }}", strategy: { matrix } }) }),
  );
  expect(checksOf(found).map(({ run, env }) => [run, env])).toEqual([
    ["npm run lint", undefined],
    ["MODE=a npx jest", { MODE: "a" }],
    ["MODE=b npx jest", { MODE: "b" }],
  ]);
  expect(checksOf(found).map(({ name }) => name)).toEqual(["lint", "test:a", "test:b"]);
});

test("a job on other dependencies adds only tools that no other job runs", async () => {
  const old = job(["npm install vitest@1", "npx vitest run --old", "npx tsd"]);
  expect(await runs(repo({ old, usual: job(["npm test"]) }))).toEqual(["npx tsd", "npm test"]);
});

test("a build comes before what follows it in its job, and is left out where only a release needs it", async () => {
  const scripts = { build: "tsup", site: "vite build" };
  const jobs = {
    ci: job(["npm run lint", "npm run build", "npm run types"]),
    web: job(["npm run site", "npx vercel"]),
  };
  expect(await outline(repo(jobs, scripts))).toEqual([
    "lint: npm run lint [fix eslint --fix .]",
    "build: npm run build [prepare]",
    "typecheck: npm run types",
  ]);
});

test("cd, export and working-directory place a check", async () => {
  const files = { "web/package.json": { scripts: { test: "jest" } }, "api/a_test.go": "" };
  const steps = [
    { run: "npm test", "working-directory": "web" },
    "cd api\nexport A=1\ngo test ./... | tee log",
  ];
  expect(checksOf(await detectIn(repo(steps, {}, files)))).toMatchObject([
    { run: "npm test", cwd: "web" },
    { run: "go test ./...", cwd: "api", env: { A: "1" } },
  ]);
});

test("a formatter whose changes CI compares is run in its checking mode", async () => {
  const steps = ["npm run format", "git diff --exit-code"];
  expect(await outline(repo(steps, { format: "prettier --write ." }))).toEqual([
    expect.stringMatching(/^format: .*prettier --check \. \[fix npm run format\]/),
  ]);
});

test("pre-commit.ci counts as CI, and a range of commits becomes all files", async () => {
  const hooks = { ".pre-commit-config.yaml": "ci:\n  skip: [slow]\nrepos: []\n" };
  expect(await runs(repo(["npm test"], {}, hooks))).toEqual([
    "pre-commit run --all-files",
    "npm test",
  ]);
  const ranged = "prek run --from-ref origin/$GITHUB_BASE_REF --to-ref HEAD";
  expect(await runs(repo([ranged, "npm test"]))).toEqual(["prek run --all-files", "npm test"]);
});

describe("adopted", () => {
  const yarn = {
    "yarn.lock": "__metadata:\n",
    ".yarnrc.yml": "yarnPath: y.cjs",
    "y.cjs": "npm publish",
  };
  test.for([
    ["yarn tsc -p .", yarn],
    ["composer exec phpunit"],
    ["make check-size", { Makefile: "%:\n\tgo run build.go $*\n" }],
    ["deno publish --dry-run --allow-dirty"],
    ["find . -name '*.php' -exec php -l {} +"],
  ])("%s", async ([command, files]) => {
    expect(await runs(repo([command, "npm run types"], { types: "tsd" }, files))).toContain(
      command,
    );
  });

  test("an unknown program that the job installs or the project declares, under a checker's name", async () => {
    const steps = [
      "pip install odd",
      { run: "odd src", name: "Check headers" },
      "odd serve",
      { run: "npx even", name: "Lint" },
      "npm test",
    ];
    const manifest = { scripts: SCRIPTS, devDependencies: { even: "1" } };
    const found = await detectIn(repo(steps, {}, { "package.json": manifest }));
    expect(checksOf(found).map(({ run, requires }) => [run, requires])).toEqual([
      ["odd src", { commands: ["odd"] }],
      ["npx even", undefined],
      ["npm test", undefined],
    ]);
  });

  test("a build of the docs, as a check and not before the tests", async () => {
    expect(await outline(repo(["npm test", "npm run docs"], { docs: "sphinx-build a b" }))).toEqual(
      ["lint: npm run docs", "test: npm test"],
    );
  });

  test("a build whose artifacts a later stage of GitLab gets", async () => {
    const jobs = {
      compile: { stage: "build", script: ["npx tsup"], artifacts: { paths: ["dist"] } },
      lint: { script: ["npx publint"] },
    };
    expect(await outline({ ".gitlab-ci.yml": stringify(jobs) })).toEqual([
      "build: npx tsup [prepare]",
      "lint: npx publint",
    ]);
  });
});

test("no check: a step that feeds other jobs, is timed, or one whose file is compared with a copy", async () => {
  const jobs = {
    vars: job([{ id: "a", run: "npm run x" }], { outputs: { a: "${{ steps.a.outputs.a }}" } }),
    docs: job(["cp a.md a.orig", "npm run x", "diff a.orig a.md"]),
    perf: job(["npx tsc --diagnostics"]),
    unit: job(["npm test"]),
  };
  expect(await runs(repo(jobs, { x: "node x.js" }))).toEqual(["npm test"]);
});

test("a script that needs a browser in each package is uncovered", async () => {
  const files = { "a/package.json": { scripts: { "test:worker": "karma start" } } };
  const found = await detectIn(repo(["npx lerna run test:worker", "npm test"], {}, files));
  expect(checksOf(found).map(({ needs }) => needs)).toEqual([undefined, "a browser"]);
});

test("a part of a script that is named for a browser's runner is uncovered", async () => {
  const scripts = { test: "npm run unit && npm run karma", unit: "mocha", karma: "node start.js" };
  expect(await runs(repo(["npm test"], scripts))).toEqual(["npm run unit"]);
});

test("a variable that names tox's Python becomes this machine's", async () => {
  const files = { "tox.ini": "[testenv]\ncommands = pytest\n" };
  expect(await runs(repo(["tox -e $PYTHON-tests"], {}, files))).toEqual([
    "tox -e py-tests --skip-missing-interpreters=false",
  ]);
});

test("pre-commit.ci adds nothing to a script that runs all hooks", async () => {
  const hooks = { ".pre-commit-config.yaml": "ci: {}\nrepos: []\n" };
  expect(await runs(repo(["npm run lint"], { lint: "pre-commit run -a" }, hooks))).not.toContain(
    "pre-commit run --all-files",
  );
});

describe("conventions apply", () => {
  const ALL = ["npm run lint", "npm run types", "npm test"];
  test.for([
    [
      "to a job of another repository",
      repo({ lint: { uses: "a/b/.github/workflows/c.yml@v1" }, test: job(["npm test"]) }),
    ],
    [
      "to a job that runs a downloaded script",
      repo({ lint: job(["npm run lint", "npm run types"]), pytest: job([". ./fetched.sh"]) }),
    ],
    ["where CI runs the gate", repo(["npx verify", "npm test"])],
    ["where CI names no check", repo({ label: job([{ uses: "a/labeler@v1" }]) })],
    ["where a workflow is broken", repo([], {}, { [FILE]: "jobs: [" })],
    ["beside a provider that is not read", repo(["npm test"], {}, { ".travis.yml": "" })],
  ])("%s", async ([, files]) => {
    expect(await runs(files)).toEqual(ALL);
  });
});

test("tests that run the prepare script are still a check after init has added to it", async () => {
  const prepare = "tshy && (verify-gate init --hooks-only || exit 0)";
  expect(await runs(repo(["npm test"], { prepare, pretest: "npm run prepare" }))).toEqual([
    "npm test",
  ]);
});

test("a script that also rewrites sources keeps its checks", async () => {
  const scripts = { validate: "npm run tidy && npm run types", tidy: "prettier --write ." };
  expect(await runs(repo(["npm run validate", "npm test"], scripts))).toEqual([
    "npm run types",
    "npm test",
  ]);
});

test("the job that checks counts, not the one that fixes", async () => {
  const setUp = "npm i -fg corepack";
  const jobs = { a: job([setUp, "npm run lint:fix"]), b: job([setUp, "npm run lint"]) };
  expect(await runs(repo(jobs, { "lint:fix": "eslint --fix ." }))).toEqual(["npm run lint"]);
});

test("a Yarn release in the repository is Yarn, not a script that publishes", async () => {
  const release = ".yarn/releases/yarn-4.4.1.cjs";
  const files = {
    ".yarnrc.yml": `yarnPath: ${release}\n`,
    "yarn.lock": "__metadata:\n  version: 8\n",
    [release]: 'help("yarn npm publish")',
  };
  expect(await runs(repo(["yarn install", "yarn test"], {}, files))).toEqual(["yarn run test"]);
});

test("of the steps that CI does without, only tests are missing", async () => {
  expect((await detectIn(repo(["npm run lint"]))).missing).toEqual(["test"]);
});

test("builds are named after their scripts", async () => {
  const steps = ["pnpm run -r build:stubs", "npm run build", "npm test"];
  const found = await detectIn(repo(steps, { build: "pnpm run -C lib build" }));
  expect(checksOf(found).map(({ name }) => name)).toEqual(["build:stubs", "run-build", "test"]);
});

test("what is left out has a code where programs tell it apart", async () => {
  const files = { ".travis.yml": "", ".github/workflows/x.yml": "jobs: [" };
  const { leftOut } = await detectIn(repo(["npm ci", "npm test"], {}, files));
  expect(leftOut.map(({ code }) => code)).toEqual(["set-up", "unreadable", "other-provider"]);
});

test("tests of the packed archive run on the sources, and a tool's version is no check", async () => {
  const steps = [
    "npm i ./package.tgz",
    "npx tsc --version",
    { run: "npm test", env: { DIST: "1" } },
  ];
  const found = await detectIn(repo({ ci: job(steps, { env: { TZ: "UTC" } }) }));
  expect(checksOf(found).map(({ run, env }) => [run, env])).toEqual([["npm test", { TZ: "UTC" }]]);
});

test.for([
  'test -z "$(gofmt -l .)"',
  '[ -z "$(gofmt -s -l .)" ]',
  "diff -u <(echo -n) <(gofmt -d .)",
])("a step that judges a tool's output is a check: %s", async (line) => {
  const { steps } = await detectIn(repo([line, "npm test"]));
  expect(steps.map(({ name }) => name)).toEqual(["format", "test"]);
  expect(steps[0].run).toBe(`bash -eo pipefail -c '${line}'`);
});

test("a script of a job that builds wheels is no check", async () => {
  const wheels = job(["python scripts/backend.py", { uses: "pypa/cibuildwheel@v3" }]);
  const files = repo({ wheels, ci: job(["npm test"]) }, {}, { "scripts/backend.py": "" });
  expect(await runs(files)).toEqual(["npm test"]);
});

test("a job is not listed as left out for one variant that may fail", async () => {
  const strategy = { matrix: { node: [22, "nightly"] } };
  const keys = { strategy, "continue-on-error": "${{ matrix.node == 'nightly' }}" };
  expect((await detectIn(repo({ ci: job(["npm test"], keys) }))).leftOut).toEqual([]);
});
