import { renderSetup } from "../../report/setup.js";
import { init, initClone } from "../../setup/index.js";
import { COMMON_FLAGS, parseFlags, SWITCH, VALUES } from "../arguments.js";
import { present } from "../output.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, {
    ...COMMON_FLAGS,
    agent: VALUES,
    "dry-run": SWITCH,
    "hooks-only": SWITCH,
  });
  const hooksOnly = values["hooks-only"];
  const report = await (hooksOnly ? initClone : init)({ ...values, dryRun: values["dry-run"] });
  // An install's standard output may be a document, as that of `npm pack --json` is.
  const stream = hooksOnly ? process.stderr : process.stdout;
  return present(report, values.json, () => renderSetup(report, stream));
}
