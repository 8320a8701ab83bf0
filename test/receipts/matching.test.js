import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { matchFiles } from "../../src/receipts/inputs.js";
import { Repo, tempDir } from "../rig/repo.js";

const OTHERS = { ".envrc": "", "a.env": "", "sub/.env": "" };

test.each([
  ["nothing", {}, []],
  ["files", { ".env": "", ".env.local": "" }, [".env", ".env.local"]],
  ["a folder", { ".env/a/b": "", ".env.test": "" }, [".env.test", ".env/a/b"]],
  ["a link", { ".env": "a.env" }, [".env"]],
])("plain names that meet %s match as any glob does", async (_, files, expected) => {
  const place = new Repo(tempDir()).write(OTHERS);
  for (const [path, link] of Object.entries(files)) {
    if (link) symlinkSync(link, place.path(path));
    else place.write({ [path]: "" });
  }
  expect(await matchFiles(place.dir, [".env", ".env.*"])).toEqual(expected);
  expect(await matchFiles(place.dir, ["./.env", "./.env.*"])).toEqual(expected);
});
