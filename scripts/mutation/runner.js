// A test runner for Stryker. It runs the quick tests in one process, since a Vitest worker for each
// mutant is far slower. See docs/testing.md.
import { globSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const FILES = "test/{changes,plan,receipts}/!(guard).test.js";
// The tests that may judge a source file, where fewer than all will do.
const JUDGES = [
  [/classify/, /classify|borders/],
  [/vocabulary/, /classify|borders|evidence/],
  [/collect|memory/, /collect|memory/],
  [/build-files/, /evidence|collect/],
  [/evidence/, /evidence|match/],
  [/manifests/, /impact/],
  [/toolchain/, /toolchain/],
];
globalThis.__stryker__ ??= {};
const stryker = globalThis.__stryker__;
const order = new Map();
let vitest, bundles;

async function init() {
  globalThis.__vitest_worker__ = { config: {}, metaEnv: process.env };
  vitest = await import("vitest");
  bundles = globSync(FILES).map((file) => {
    const define = { "import.meta.url": JSON.stringify(pathToFileURL(file)) };
    const options = { bundle: true, write: false, platform: "node", packages: "external", define };
    const [{ text }] = buildSync({ entryPoints: [resolve(file)], ...options }).outputFiles;
    return [file, new Function("require", text)];
  });
}

function load([file, bundle]) {
  const [tests, before, after, finished] = [[], [], [], []];
  const each = (add) => (rows) => (name, body) =>
    rows.map((row) => add(name, () => body(...(rows.every(Array.isArray) ? row : [row]))));
  const describe = (_, body) => body();
  const test = (name, body) => {
    if (name.startsWith("after any history")) return;
    const run = async () => {
      try {
        for (const step of [...before, body]) await step();
      } finally {
        for (const step of [...after, ...finished.splice(0)]) await step();
      }
    };
    tests.push({ id: `${file}#${tests.length}`, run });
  };
  [describe.each, test.each] = [each(describe), each(test)];
  const into = (list) => (step) => list.push(step);
  const hooks = {
    beforeEach: into(before),
    afterEach: into(after),
    onTestFinished: into(finished),
  };
  const require = createRequire(import.meta.url);
  bundle((name) => (name === "vitest" ? { ...vitest, describe, test, ...hooks } : require(name)));
  return tests;
}

async function dryRun() {
  const tests = [];
  for (const { id, run } of bundles.flatMap(load)) {
    stryker.currentTestId = id;
    const start = performance.now();
    await run();
    order.set(id, performance.now() - start);
    tests.push({ id, name: id, status: 0, timeSpentMs: order.get(id) });
  }
  return { status: "complete", tests, mutantCoverage: stryker.mutantCoverage };
}

async function mutantRun({ activeMutant: { id, fileName }, testFilter, hitLimit }) {
  Object.assign(stryker, { activeMutant: id, hitLimit, hitCount: 0 });
  const files = JUDGES.find(([source]) => source.test(fileName))?.[1] ?? /./;
  const covers = (file) => testFilter?.some((it) => it.startsWith(file)) ?? true;
  let current;
  try {
    const all = bundles.filter(([file]) => files.test(file) && covers(file)).flatMap(load);
    const tests = all.filter((it) => testFilter?.includes(it.id) ?? true);
    for (current of tests.sort((a, b) => order.get(a.id) - order.get(b.id))) await current.run();
    return { status: "survived", nrOfTests: tests.length };
  } catch (error) {
    // The test that caught this mutant goes first for the next.
    order.set(current?.id, -performance.now());
    return { status: "killed", killedBy: [current?.id], failureMessage: `${error}`, nrOfTests: 1 };
  }
}

process.on("unhandledRejection", () => {});
const factory = () => ({
  capabilities: () => ({ reloadEnvironment: true }),
  init,
  dryRun,
  mutantRun,
});
export const strykerPlugins = [{ kind: "TestRunner", name: "quick", factory }];
