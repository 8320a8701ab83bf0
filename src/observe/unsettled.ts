// An input's value is taken after the run. If it changed meanwhile, the run may have seen another.
import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import type { Difference } from "../git/content.js";
import { attempt } from "../util/errors.js";
import { type Input, type Observation, unitsOf } from "./observation.js";
import { firstNoticed } from "./stale.js";
import type { View } from "./view.js";

/** No input ever has this value, so whatever read it runs again. */
const UNSETTLED = "unsettled";

/** `view` has the content that the run began on at the time `since`, and `moved` is how that differs now. */
export function forgetUnsettled(
  observation: Observation,
  { root, listing }: View,
  since: number,
  moved: readonly Difference[],
): void {
  const added = moved.filter(({ from }) => from === null);
  // One that rewrites what it reads is blind, and would otherwise never keep a pass.
  const ofBlind = new Set(unitsOf(observation).flatMap((it) => (it.blind ? it.inputs : [])));
  const isUnsettled = (input: Input, at: number): boolean => {
    const [kind, name] = input;
    if (firstNoticed({ inputs: [input] }, added)) return true;
    if (listing.entries.has(name) || listing.namesIn(name)) return false;
    if (kind === "stat") return added.some(({ path }) => path.startsWith(`${name}/`));
    if (kind !== "read" || ofBlind.has(at)) return false;
    const stat = attempt(() => lstatSync(resolve(root, name), { throwIfNoEntry: false }));
    return stat?.isFile() === true && stat.ctimeMs >= since;
  };
  for (const input of observation.inputs.filter(isUnsettled)) input[2] = UNSETTLED;
}
