import { openSite } from "../../examples/site.js";
import { lastRun } from "../../examples/state.js";
import { COMMON_FLAGS, parseFlags } from "../arguments.js";
import { printJson } from "../output.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, COMMON_FLAGS);
  const last = await lastRun((await openSite(values)).store);
  if (values.json) printJson({ schema: 1, run: last?.run ?? null, state: last?.state ?? "none" });
  else process.stdout.write(`${last?.state ?? "none"}\n`);
  return 0;
}
