import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { observationOf } from "../../src/observe/observation.ts";
import { lackingInClone, outsideInputs } from "../../src/observe/outside.ts";
import { firstFound, firstNoticed, Staleness } from "../../src/observe/stale.ts";
import { noReads } from "../../src/observe/trace.ts";
import { forgetUnsettled } from "../../src/observe/unsettled.ts";
import { Listing, View } from "../../src/observe/view.ts";

const ENTRY = "100644 abc";
const added = (path) => [{ path, from: null, to: ENTRY }];

/** A run on `content` that ends with `others` on disk too. */
function observe({ content, others = [], shared = {}, file = {}, passed = true }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "observation-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const all = ["a.test.js", ...content];
  for (const path of [...all, ...others]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), "");
  }
  const readsOf = (looks) => {
    const reads = noReads();
    for (const [access, paths] of Object.entries(looks))
      for (const path of paths) reads.paths[access].add(join(root, path));
    return reads;
  };
  const world = {
    view: new View(root, new Listing(new Map(all.map((it) => [it, ENTRY])))),
    env: {},
  };
  const files = new Map([[join(root, "a.test.js"), { ...readsOf(file), passed }]]);
  const trace = {
    shared: readsOf(shared),
    beside: noReads(),
    calls: new Map(),
    files,
    installed: new Set(),
  };
  return { world, observation: observationOf(trace, world) };
}

test("a doc that only a failed file read keeps the check due", () => {
  const { observation } = observe({ content: ["a.md"], file: { read: ["a.md"] }, passed: false });
  expect(observation.files).toEqual({});
  expect(firstNoticed(observation, [{ path: "a.md", from: ENTRY, to: "100644 d" }])).toBe("a.md");
});

test.each([
  ["b.md", true],
  ["new/deep/b.md", true],
  ["b.rst", false],
  ["unsearched/b.md", false],
])("a new %s is a tool's that read Markdown: %s", (path, isFound) => {
  const content = ["a.md", "unsearched/a.md"];
  const { observation } = observe({ content, shared: { search: [""], read: ["a.md"] } });
  expect(firstFound(observation, added(path))).toBe(isFound ? path : undefined);
});

test.each([
  ["list", "data", "data/new.json"],
  ["stat", "data/new.json", "data/new.json"],
  ["stat", "more", "more/new.json"],
  ["resolve", "data/old", "data/old.js"],
])("a %s of %s is void if %s appeared during the run", (access, name, path) => {
  const run = { content: ["data/old.json"], others: [path], file: { [access]: [name] } };
  const { observation, world } = observe(run);
  const change = () => new Staleness(observation, world).of(observation.files["a.test.js"]);
  forgetUnsettled(observation, world.view, 0, added("elsewhere.js"));
  expect(change()).toBeUndefined();
  forgetUnsettled(observation, world.view, 0, added(path));
  expect(change()).toContain(name);
});

test.each([
  ["lib/b.js", true],
  ["lib/b.d.ts", true],
  ["lib/b/index.js", true],
  ["c.py", true],
  ["lib/c.js", false],
  ["lib/bb.js", false],
  ["lib/b.test.js", false],
])(
  "imports that were looked for in vain are one input a folder, and %s voids it: %s",
  (path, isVoid) => {
    const file = { resolve: ["lib/a", "lib/b", "lib/d", "c"] };
    const { observation, world } = observe({ content: ["lib/a.js"], file });
    const unit = observation.files["a.test.js"];
    expect(unit.inputs.map((at) => observation.inputs[at][0]).sort()).toEqual([
      "misses",
      "misses",
      "read",
      "resolve",
    ]);
    const nothing = {
      shared: noReads(),
      beside: noReads(),
      calls: new Map(),
      files: new Map(),
      installed: new Set(),
    };
    const carried = observationOf(nothing, world, { from: observation, files: ["a.test.js"] });
    const entries = new Map([...world.view.listing.entries, [path, ENTRY]]);
    const later = { ...world, view: new View(world.view.root, new Listing(entries)) };
    for (const it of [observation, carried]) {
      expect(Boolean(new Staleness(it, later).of(it.files["a.test.js"]))).toBe(isVoid);
      expect(Boolean(firstNoticed(it, added(path)))).toBe(isVoid);
    }
  },
);

test.each([
  ["sibling/x", "", true],
  ["sibling/x", "node TOP/sibling/x", false],
  ["declared/x", "", false],
  ["node/etc/npmrc", "", false],
  ["package.json", "", false],
  ["tsconfig.json", "", true],
])("a clone may lack ../%s, read by the command '%s': %s", (path, command, isLacking) => {
  const top = observe({ content: [], others: [path] }).world.view.root.replaceAll("\\", "/");
  const view = new View(join(top, "repo"), new Listing(new Map([["package.json", ENTRY]])));
  const observation = { inputs: [["read", `${top}/${path}`, "digest"]], files: {} };
  const paths = outsideInputs(observation, view).map(([, name]) => name);
  const rest = [{ view, env: {} }, command.replace("TOP", top), ["../declared"]];
  expect(lackingInClone(paths, observation, ...rest)).toHaveLength(isLacking ? 1 : 0);
});

test("an ignored file that was written during the run is void", () => {
  const run = { content: [], others: ["dist/a.js"], file: { read: ["dist/a.js"] } };
  const { observation, world } = observe(run);
  const change = () => new Staleness(observation, world).of(observation.files["a.test.js"]);
  forgetUnsettled(observation, world.view, Date.now() + 60_000, []);
  expect(change()).toBeUndefined();
  forgetUnsettled(observation, world.view, 0, []);
  expect(change()).toBe("dist/a.js changed");
});

test("a committed fixture that looks installed is an input of everything", () => {
  const path = "fixtures/site-packages/a.py";
  const { observation } = observe({ content: [path] });
  expect(firstNoticed(observation, [{ path, from: ENTRY, to: "100644 d" }])).toBe(path);
});
