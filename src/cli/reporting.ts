import type { EventListener } from "../events.js";
import { createReporter } from "../report/index.js";
import { renderProblem } from "../report/problem.js";
import type { Transcript } from "../store/transcript.js";

export interface ReportFlags {
  json?: boolean | undefined;
  quiet?: boolean | undefined;
}

/** The listener that shows a run to people. Under `--json`, standard output is not theirs. */
export function reporterFor({ json, quiet }: ReportFlags, transcript: Transcript): EventListener {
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
