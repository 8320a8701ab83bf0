// Holds the README, the manual and the skills against the packed package.
import { existsSync, readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { GatedRepo, gatedRepo, home, noted, tarball } from "../rig/gate.js";
import { pages, spansOf } from "../rig/manual.js";
import { tempRepo } from "../rig/repo.js";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const schema = readJson(join(home, "node_modules/verify-gate/dist/schema.json"));
const page = (path) => pages.find((it) => it.path === path);
const unique = (list) => [...new Set(list)].sort();
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];
const blocksOf = (languages) =>
  pages.flatMap(({ path, blocks }) =>
    blocks.filter((it) => languages.test(it.language)).map(({ body }) => ({ path, body })),
  );

/** The pages for users. The others have the flags and names of the project's own tools. */
const manual = pages.filter(({ path }) => !/architecture|benchmarks/.test(path));
const spans = manual.flatMap((it) => it.spans);

/** Flags of other programs that the manual names without their command. */
const FOREIGN_FLAGS = ["--no-verify", "--global", "--save-dev", "--cache"];

/** What stands in for the manual's capitals. */
const STAND_INS = {
  LIST: "claude",
  NAME: "test",
  P: "src/a.js",
  "PATH...": "verify.config.json",
  EXAMPLE: "a.js",
  TEXT: "why",
};

/** The words after the program's name, if the line calls the gate. */
function callOf(line) {
  return /^(?:\$ |- |run: )*(?:npx (?:--no-install )?)?verify(?:-gate)?( .*|$)/
    .exec(line.trim())?.[1]
    .replace(/ +(#|> |\\\|).*/, "")
    .trim();
}

const linesOf = (languages) => blocksOf(languages).flatMap(({ body }) => body.split("\n"));
const calls = unique(
  [...linesOf(/^(sh|console|yaml)$/), ...spans].map(callOf).filter((it) => it !== undefined),
);

test("links lead to a file and a heading, and the README lists every page", () => {
  const broken = pages.flatMap(({ path, links }) =>
    links
      .filter((link) => {
        if (/^https?:/.test(link)) return false;
        const [file, anchor] = link.split("#");
        const target = file ? posix.join(posix.dirname(path), file) : path;
        return !existsSync(target) || (anchor && !page(target)?.anchors.includes(anchor));
      })
      .map((link) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
  const all = pages.map(({ path }) => path).filter((path) => path.startsWith("docs/"));
  expect(page("README.md").links).toEqual(expect.arrayContaining(all));
});

test("the manual stays short", () => {
  const own = pages.filter(({ path }) => !path.startsWith("skills/"));
  expect(own.flatMap(({ text }) => text.split(/\s+/)).length).toBeLessThanOrEqual(14_000);
});

test("the project's files, scripts and versions are as named", () => {
  const { scripts, engines } = readJson("package.json");
  const text = pages.map((it) => it.text).join("\n");
  const files = text.match(
    /(?<=node )(bin|bench|scripts)\/[\w/-]+\.js|test\/(e2e|rig)\/[\w.-]+\.js/g,
  );
  expect(files.filter((path) => !existsSync(path))).toEqual([]);
  const own = pages.filter((it) => it.path === "README.md" || !manual.includes(it));
  const named = own.flatMap((it) => it.text.match(/(?<=npm run )[\w:]+/g) ?? []);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
  expect(unique(text.match(/verify-gate-[\d.]+\.tgz/g))).toEqual([basename(tarball)]);
  expect(page("README.md").text).toContain(`Node ${engines.node.replace(">=", "")} or later`);
});

test("--help and the manual have the same commands and flags", async () => {
  const { stdout } = await gatedRepo([]).run(["--help"]);
  const ours = [
    ...calls.map((it) => it.replace(/'.*'/, "")),
    ...spans.filter((it) => /^--/.test(it)),
  ];
  const flags = ours.flatMap(flagsIn).filter((flag) => !FOREIGN_FLAGS.includes(flag));
  expect(unique(flags)).toEqual(unique(flagsIn(stdout)));

  const commandOf = (words) => /^[a-z -]*?(?= *$| *(--|[A-Z[])| \S*[./])/.exec(words)[0];
  const inHelp = [...stdout.matchAll(/^ {2}verify (.{18})/gm)].map(([, words]) => words);
  expect(unique(calls.map(commandOf))).toEqual(unique(inHelp.map(commandOf)));
});

test("every command runs", async () => {
  const repo = gatedRepo([noted("test")], {
    files: { ".gitignore": "reports\n", "examples/a.js": "" },
  });
  repo.publish();
  repo.env.CHECKS = "test";
  const words = { ...STAND_INS, RUN: (await repo.json()).run };
  await repo.run(["examples"]);
  // `doctor` needs the hook, and `uninstall` takes it out.
  const rank = (call) => (call.startsWith("init") ? 0 : call.startsWith("uninstall") ? 2 : 1);
  // Prose may name a command without the paths that it needs.
  const whole = calls.filter((call) => !calls.includes(`${call} PATH...`));
  const filled = whole.map((call) =>
    call
      .replace(/\[([^\]]*)\]/g, "$1")
      .replace(/(?<=^| )[A-Z]+(\.\.\.)?(?= |$)/g, (word) => words[word] ?? word),
  );
  const failed = [];
  for (const call of unique(filled).sort((a, b) => rank(a) - rank(b))) {
    const { code, text } = await repo.spawn("sh", ["-c", `verify ${call}`], { input: "" }).done;
    if (code !== 0) failed.push(`verify ${call}: exit ${code}\n${text}`);
  }
  expect(failed).toEqual([]);
});

test("every config is valid", async () => {
  const workspace = { "package.json": { workspaces: ["a"] }, "a/package.json": { name: "a" } };
  const repo = new GatedRepo(tempRepo(workspace).dir);
  const configs = blocksOf(/^jsonc?$/).filter(({ path }) => manual.includes(page(path)));
  expect(configs.length).toBeGreaterThan(5);
  for (const { path, body } of configs) {
    const errors = [];
    const value = parseJsonc(body, errors, { allowTrailingComma: true });
    expect(errors, path).toEqual([]);
    const config = { steps: [noted("test")], ...("name" in value ? { steps: [value] } : value) };
    const { code, reason } = await repo.write({ "verify.config.json": config }).json(["plan"]);
    expect(code, `${path}: ${reason}`).toBe(0);
  }
  for (const { body } of blocksOf(/^yaml$/)) parseYaml(body);
});

/** Every key of the schema, as `[dotted path, its schema]`. */
function keysOf(node, parent = []) {
  const below = [node.items, node.additionalProperties].filter((it) => typeof it === "object");
  return [
    ...Object.entries(node.properties ?? {}).flatMap(([name, child]) => [
      [[...parent, name].join("."), child],
      ...keysOf(child, [...parent, name]),
    ]),
    ...below.flatMap((child) => keysOf(child, parent)),
  ];
}

/** Which part of the config each page's tables of keys describe, in their order. */
const KEY_TABLES = {
  "docs/config.md": ["", "steps.", "push."],
  "docs/examples.md": ["examples."],
  "docs/workspaces.md": ["steps.workspace."],
};

test("the schema and the manual have the same keys and defaults", () => {
  const keys = new Map(keysOf(schema));
  for (const { path, tables } of manual) {
    for (const [at, { head, rows }] of tables.filter((it) => /^Key/.test(it.head[0])).entries()) {
      const prefix = KEY_TABLES[path]?.[at];
      const listed = rows.flatMap(([cell]) => spansOf(cell).map((name) => prefix + name));
      const real = [...keys.keys()].filter((key) => key.replace(/[^.]*$/, "") === prefix);
      const inProse = ["$schema", "steps.parallel", "steps.serial", "steps.workspace"];
      expect(unique(listed), path).toEqual(unique(real.filter((key) => !inProse.includes(key))));
      for (const row of head[1] === "Default" ? rows : []) {
        const value = /^`(\w+)`$/.exec(row[1])?.[1];
        const { description } = keys.get(prefix + spansOf(row[0])[0]);
        if (value) expect(description, `${path}: ${row[0]}`).toContain(`Default: ${value}.`);
      }
    }
  }
  const dotted = spans.filter((it) => /^(agent|busy|classify|examples|inputs|push)\.\w+$/.test(it));
  expect(dotted.filter((it) => !keys.has(it) && !keys.has(`steps.${it}`))).toEqual([]);
  const text = manual.map((it) => it.text).join("\n");
  const names = unique([...keys.keys()].map((key) => key.replace(/.*[.$]/, "")));
  expect(names.filter((name) => !new RegExp(`[\`".$]${name}[\`"]`).test(text))).toEqual([]);
});

test("the verdict has the fields that the manual lists", async () => {
  const verdict = await gatedRepo([noted("test", "echo Error; false")]).json();
  const { code: _, stderr: __, ...fields } = verdict;
  const { tables, spans } = page("docs/commands.md");
  const { rows } = tables.find(({ head }) => head[0] === "Field");
  expect(unique(rows.flatMap(([cell]) => spansOf(cell)))).toEqual(unique(Object.keys(fields)));
  expect(spans).toEqual(expect.arrayContaining(Object.keys(verdict.checks[0])));
});
