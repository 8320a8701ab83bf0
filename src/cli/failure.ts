import { concludeError } from "../conclude.js";
import { pasteable } from "../doors/finish.js";
import type { Verdict } from "../verdict.js";
import { present } from "./output.js";

/** Reports an error that no command caught, in the shape of a verdict. Returns the exit status. */
export function reportError(error: unknown, json: boolean): Promise<number> {
  const verdict: Verdict = {
    schema: 1,
    ...pasteable(concludeError(error)),
    partial: false,
    base: null,
    changes: [],
    checks: [],
    missing: [],
    fixed: [],
    contention: [],
    warnings: [],
    durationMs: 0,
  };
  return present(verdict, json, () => {});
}
