import type { Keeping } from "../doors/finish.js";
import type { EventListener } from "../events.js";
import type { Options } from "../options.js";
import { createReporter } from "../report/index.js";
import { renderProblem } from "../report/problem.js";
import { Transcript } from "../store/transcript.js";
import type { Verdict } from "../verdict.js";
import { type GateValues, gateOptions } from "./arguments.js";
import { printJson } from "./output.js";

/** The listener that shows a run to people. Under `--json`, standard output is not theirs. */
function reporterFor({ json, quiet }: GateValues, transcript: Transcript): EventListener {
  const stream = json ? process.stderr : process.stdout;
  const logBase = (): string => transcript.store?.home ?? ".";
  const report = createReporter({ stream, quiet: quiet === true, logBase });
  let started = false;
  return (event) => {
    started ||= event.kind === "started";
    const refused = event.kind === "finished" && event.verdict.outcome === "error" && !started;
    return refused ? renderProblem(event.verdict, process.stderr) : report(event);
  };
}

/** Runs a door with the flags, signals and reports of the command line. Returns the exit status. */
export async function runDoor(
  values: GateValues,
  controller: AbortController,
  door: (options: Options, keeping: Keeping) => Promise<Verdict>,
): Promise<number> {
  const transcript = new Transcript();
  const onEvent = reporterFor(values, transcript);
  const options = { ...gateOptions(values), signal: controller.signal, onEvent };
  const verdict = await door(options, {
    transcript,
    roughChanges: !values.json,
    hidesOutput: values.quiet,
  });
  if (values.json) printJson(verdict);
  return verdict.exitCode;
}
