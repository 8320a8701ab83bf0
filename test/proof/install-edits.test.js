import { mkdirSync, mkdtempSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { earlierEdit, scanInstall } from "../../src/proof/install-edits.js";

test.for([
  ["tsconfig.tmp.tsbuildinfo", false],
  [".DS_Store", false],
  ["node_modules/.cache", false],
  ["added.js", true],
])("%s, written into a package after the install, is an edit: %s", ([name, isEdit]) => {
  const modules = join(mkdtempSync(join(process.env.TESTS_SCRATCH, "edits-")), "node_modules");
  const dist = join(modules, "tool", "dist");
  mkdirSync(dirname(join(dist, name)), { recursive: true });
  for (const file of ["index.js", name]) writeFileSync(join(dist, file), "");
  const finishedAt = Date.now() + 60_000;
  const later = new Date(finishedAt + 60_000);
  for (const path of [dist, join(dist, name)]) utimesSync(path, later, later);

  const edit = isEdit ? join(dist, name) : undefined;
  expect(scanInstall([modules], finishedAt).later).toBe(edit);
  expect(earlierEdit(scanInstall([modules], Number.POSITIVE_INFINITY))).toBe(edit);
});
