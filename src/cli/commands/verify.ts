import { verifyWorkingTree } from "../../doors/working-tree.js";
import { handDoor } from "../../request.js";
import { Transcript } from "../../store/transcript.js";
import { GATE_FLAGS, gateOptions, parseFlags } from "../arguments.js";
import { printJson } from "../output.js";
import { reporterFor } from "../reporting.js";
import { watchSignals } from "../signals.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, GATE_FLAGS);
  const transcript = new Transcript();
  const { signal } = watchSignals();
  const options = { ...gateOptions(values), signal, onEvent: reporterFor(values, transcript) };
  const keeping = { transcript, roughChanges: !values.json };
  const verdict = await verifyWorkingTree(options, handDoor(), keeping);
  if (values.json) printJson(verdict);
  return verdict.exitCode;
}
