// Makes a repository of many small source files, or resets the one that an earlier run made.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { emptyFolder } from "../rig/place.js";
import { Repo } from "../rig/repo.js";

export const SOURCE = "src/0/0/unit0.js";
export const PROSE = "docs/guide.md";
const DONE = ".git/generated";

function* files(size) {
  yield [".gitignore", "node_modules\n"];
  yield [PROSE, "# Guide\n"];
  for (let at = 0; at < size - 2; at++) {
    const folder = `src/${Math.floor(at / 2500)}/${Math.floor(at / 50) % 50}`;
    const body = `export function unit${at}(input) {\n  return input.map((value) => value + ${at});\n}\n`;
    yield [`${folder}/unit${at}.js`, body];
  }
}

async function generate(repo, size) {
  console.error(`Generating ${repo.dir}`);
  emptyFolder(repo.dir);
  repo.git("init", "--quiet", "--initial-branch", "main");
  let input =
    "commit refs/tags/generated\ncommitter bench <bench@example.com> 1700000000 +0000\ndata 5\nStart\n";
  for (const [path, text] of files(size))
    input += `M 644 inline ${path}\ndata ${text.length}\n${text}\n`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.dir, env: repo.place.env, input });
  repo.reset("generated");
  // Git trusts the index only for files from an earlier second than its own.
  await delay(1100);
  repo.git("update-index", "--refresh", "--force-write-index");
  repo.write(DONE, "");
}

export async function generated(place, name, size) {
  const repo = new Repo(place, `${name}-${size}`);
  if (existsSync(repo.path(DONE))) repo.reset("generated");
  else await generate(repo, size);
  return repo;
}
