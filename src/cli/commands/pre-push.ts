import { text } from "node:stream/consumers";
import { verifyPush } from "../../doors/push.js";
import { parseRefs } from "../../push/refs.js";
import { GATE_FLAGS, parseFlags, usageError } from "../arguments.js";
import { runDoor } from "../reporting.js";
import { watchSignals } from "../signals.js";

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, GATE_FLAGS, 2);
  if (process.stdin.isTTY) {
    throw usageError("verify hook pre-push reads the pushed refs from git; it is not run by hand.");
  }
  const refs = parseRefs(await text(process.stdin));
  return runDoor(values, watchSignals(), (options, keeping) =>
    verifyPush(positionals[0] ?? "origin", refs, options, keeping),
  );
}
