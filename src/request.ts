import { DURATION } from "./config/duration.js";
import { GateError } from "./errors.js";
import type { Options } from "./options.js";
import type { Wishes } from "./plan/plan.js";
import { splitNames } from "./plan/selection.js";
import { isCI } from "./run/environment.js";
import type { Door } from "./verdict.js";

/** The door of `verify`, `plan` and `status`. */
export function handDoor(): Door {
  return isCI() ? "ci" : "manual";
}

/** Checks the options, which may come from plain JavaScript, and says what they ask of a plan. */
export function wishesOf(options: Options, door: Door): Wishes {
  const refuse = (message: string): GateError =>
    new GateError("usage", message, "npx verify --help");
  const { timeout, ifBusy } = options;
  if (timeout !== undefined && !DURATION.test(timeout)) {
    throw refuse(`--timeout takes a duration such as 500ms, 90s, 10m or 1h, not "${timeout}".`);
  }
  if (ifBusy !== undefined && !["wait", "defer", "run"].includes(ifBusy)) {
    throw refuse(`--if-busy takes wait, defer or run, not "${ifBusy}".`);
  }
  const only = splitNames(options.only);
  if (options.only !== undefined && only.length === 0) {
    throw refuse("--only needs the name of a step or check.");
  }
  return {
    all: options.all === true,
    fresh: options.fresh === true,
    only,
    skip: door === "agent" ? [] : splitNames(process.env.VERIFY_SKIP),
    asked: door === "manual" || door === "ci",
  };
}
