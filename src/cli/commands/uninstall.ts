import { renderSetup } from "../../report/setup.js";
import { uninstall } from "../../setup/index.js";
import { COMMON_FLAGS, parseFlags, SWITCH } from "../arguments.js";
import { present } from "../output.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, { ...COMMON_FLAGS, "dry-run": SWITCH });
  const report = await uninstall({ ...values, dryRun: values["dry-run"] });
  return present(report, values.json, () => renderSetup(report, process.stdout));
}
