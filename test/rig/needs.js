// What a test needs of the machine. Where that is missing the test is skipped, and says why.
// .ci/run sets TESTS_NEED_ALL, so that there it fails instead.
import { spawnSync } from "node:child_process";

/** Ends the test unless the program succeeds. `context` is the test's first argument. */
export function needProgram(context, program, args = ["--version"]) {
  const { status, error, stderr } = spawnSync(program, args, { encoding: "utf8" });
  if (status === 0) return;
  const cause = error?.message ?? (stderr.trim() || `exit ${status}`);
  const reason = `\`${[program, ...args].join(" ")}\` does not work here (${cause})`;
  if (process.env.TESTS_NEED_ALL) throw new Error(`${reason}, and TESTS_NEED_ALL forbids a skip`);
  context.skip(reason);
}

/** Further variants of a slow scenario, for which CI has no time. */
export const ifThorough = (...variants) => (process.env.TESTS_THOROUGH ? variants : []);
