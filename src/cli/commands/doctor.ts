import { renderDoctor } from "../../report/setup.js";
import { doctor } from "../../setup/index.js";
import { COMMON_FLAGS, parseFlags } from "../arguments.js";
import { present } from "../output.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, COMMON_FLAGS);
  const report = await doctor(values);
  return present(report, values.json, () => renderDoctor(report, process.stdout));
}
