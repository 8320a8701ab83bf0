import { analyze } from "../../examples/analysis/index.js";
import { renderAnalysis } from "../../report/analysis.js";
import { COMMON_FLAGS, parseFlags } from "../arguments.js";
import { present } from "../output.js";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, COMMON_FLAGS);
  const analysis = await analyze(values);
  return present(analysis, values.json, () =>
    renderAnalysis(analysis, process.stdout, values.quiet),
  );
}
