import { again } from "../conclude.js";
import { GateError } from "../errors.js";
import type { Options } from "../options.js";
import type { RunFlags } from "./record.js";
import type { Whereabouts } from "./site.js";

/** What was asked for on the command line. */
export interface Request extends Whereabouts, Pick<Options, "ifBusy"> {
  flags: RunFlags;
}

/** An `examples` command that acts on the same place. */
export function examplesCommand({ cwd, config }: Whereabouts, ...words: string[]): string {
  return again({ cwd, config }, "examples", ...words);
}

export function noRun(where: Whereabouts): GateError {
  return new GateError("usage", "No run of the examples is on record.", examplesCommand(where));
}
