// All checks of commander.js, after an edit of one line.
import { cloneCommander } from "../day/commander.js";
import { median } from "../rig/figures.js";
import { CONFIG } from "../rig/gate.js";
import { ROUNDS, verify, wholeRuns } from "./cost.js";

export function editCommander(place, { commander }) {
  const repo = cloneCommander(place, "observed", commander);
  repo.publish();
  // The checks are those that the gate detects.
  repo.write(CONFIG, {});
  const once = (file) => {
    repo.edit(file, "// A note.\n");
    return verify(repo, file);
  };
  const after = (file) => median(Array.from({ length: ROUNDS }, () => once(file)));
  verify(repo, "commander.js, observed");
  const source = after("lib/command.js");
  const test = after("tests/command.action.test.js");
  return { source, test, ...wholeRuns(repo) };
}
