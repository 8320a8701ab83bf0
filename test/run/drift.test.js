import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { watchWrites } from "../../src/run/drift.ts";
import { Store } from "../../src/store/store.ts";
import { tempDir } from "../rig/repo.js";

const HOUR_MS = 3_600_000;

test.each([
  ["behind", HOUR_MS],
  ["ahead", -HOUR_MS],
])("a write of the same bytes is seen, and no other, on a disk whose clock is %s", (_, skew) => {
  const dir = tempDir();
  const names = ["written", "left"];
  for (const name of names) writeFileSync(join(dir, name), name);
  const store = new Store(dir);
  for (const tick = store.now(); store.now() === tick; );
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + skew);

  const written = watchWrites({ repo: { root: dir }, dir }, names);
  expect(written()).toEqual([]);
  writeFileSync(join(dir, "written"), readFileSync(join(dir, "written")));
  expect(written()).toEqual(["written"]);
  expect(store.list(".")).toEqual([".gitignore"]);
});
