import { verifyWorkingTree } from "../../doors/working-tree.js";
import { handDoor } from "../../request.js";
import { parseFlags, RUN_FLAGS } from "../arguments.js";
import { runDoor } from "../reporting.js";
import { watchSignals } from "../signals.js";

export function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, RUN_FLAGS);
  return runDoor(values, watchSignals(), (options, keeping) =>
    verifyWorkingTree(options, handDoor(), keeping),
  );
}
