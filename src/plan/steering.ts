import type { Check } from "../config/checks.js";
import type { Receipts } from "../receipts/receipts.js";
import type { Survey } from "./survey.js";

/** The command for this change of each check that runs through an engine. */
export async function steerChecks(
  { project, base, differences, impact }: Survey,
  receipts: Receipts,
  everything: boolean,
  fresh: boolean,
): Promise<Map<Check, string>> {
  const commands = new Map<Check, string>();
  for (const check of project.checks) {
    if (!check.steer) continue;
    const { command, narrowed } = await check.steer({
      sinceBase: base.commit ? await impact.allRead(check, differences) : undefined,
      sinceLastPass: await impact.allRead(check, await receipts.sinceLastPass(check)),
      everything,
      fresh,
    });
    if (narrowed) receipts.narrow(check);
    commands.set(check, command);
  }
  return commands;
}
