import type { Check } from "../config/checks.js";
import type { Conditions } from "../receipts/conditions.js";
import type { Receipts } from "../receipts/receipts.js";
import type { Survey } from "./survey.js";

/** An engine's keys know nothing of ignored files, of Node's version or of a failure. */
async function isOutdated(check: Check, receipts: Receipts, everything: boolean): Promise<boolean> {
  let now: Conditions | undefined;
  for (const { whole, shared } of receipts.history(check)) {
    now ??= await receipts.conditions(check);
    if (whole !== undefined && whole !== now?.whole) return true;
    // A narrowed pass renewed only a part of the cache.
    if (!everything || whole === shared) break;
  }
  return false;
}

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
    const outdated = await isOutdated(check, receipts, everything);
    const { command, narrowed } = await check.steer({
      sinceBase: base.commit ? await impact.allRead(check, differences) : undefined,
      sinceLastPass: await impact.allRead(check, await receipts.sinceLastPass(check)),
      outdated,
      everything,
      fresh,
    });
    if (narrowed) receipts.narrow(check);
    if (fresh || outdated) receipts.bypass(check);
    commands.set(check, command);
  }
  return commands;
}
