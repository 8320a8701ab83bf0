import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { openFiles } from "../../src/git/files.js";
import { tempRepo } from "../rig/repo.js";

test("a file that cannot be read is an error, and never passes for an absent one", async () => {
  const repo = tempRepo({ "dir/a": "a" });
  symlinkSync("loop", repo.path("loop"));
  const { read } = openFiles(repo.dir);
  await expect(read("loop")).rejects.toThrow("ELOOP");
  for (const path of ["absent", "dir", "dir/a/b"]) expect(await read(path)).toBeUndefined();
});
