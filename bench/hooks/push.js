// Finds out how git would call the pre-push hook for the present branch.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { emptyFolder } from "../rig/place.js";

const BENCH_RECORDER = fileURLToPath(new URL("record.js", import.meta.url));

/** The arguments, input and environment, taken from a dry run of the push. */
export function recordPush(repo) {
  const hooks = emptyFolder(join(repo.place.home, "recorder"));
  const BENCH_RECORD = join(hooks, "call.json");
  writeFileSync(join(hooks, "pre-push"), '#!/bin/sh\nexec node "$BENCH_RECORDER" "$@"\n', {
    mode: 0o755,
  });
  const env = { ...repo.place.env, BENCH_RECORD, BENCH_RECORDER };
  const args = ["-c", `core.hooksPath=${hooks}`, "push", "--quiet", "--dry-run"];
  execFileSync("git", args, { cwd: repo.dir, env });
  const push = JSON.parse(readFileSync(BENCH_RECORD, "utf8"));
  if (push.input === "") throw new Error(`${repo.dir} has nothing to push`);
  return push;
}

/** That call, to the hook which git would run now. */
export function hookCall(repo, { args, input, env }) {
  const hook = repo.git("rev-parse", "--git-path", "hooks/pre-push").trim();
  return { argv: [hook, ...args], cwd: repo.dir, input, env };
}
