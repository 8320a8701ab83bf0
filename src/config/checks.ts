import { GateError } from "../errors.js";
import type { CheckConfig, StepConfig } from "./schema.js";

/** A check with what it inherits filled in. */
export interface Check extends CheckConfig {
  step: string;
  /** Checks of one stage run at once. Stages run in turn, lowest first. */
  stage: number;
  /** What decides the check: `run`, or else `fix`. */
  command: string;
  cwd: string;
}

/** Flattens steps and their groups into checks. `source` names the config in errors. */
export function flattenSteps(steps: readonly StepConfig[], source: string): Check[] {
  const refuse = (problem: string): GateError =>
    new GateError(
      "config",
      `${source}: ${problem}.`,
      `Correct ${source}, then run: npx verify plan`,
    );
  const checks: Check[] = [];
  let stage = 0;
  for (const { parallel, serial, ...step } of steps) {
    if ([parallel, serial, step.run ?? step.fix].filter(Boolean).length > 1) {
      throw refuse(`step "${step.name}" must be one check, or "parallel", or "serial", not a mix`);
    }
    for (const member of parallel ?? serial ?? [step]) {
      const check = member === step ? member : inherit(step, member);
      const command = check.run ?? check.fix;
      if (!command) throw refuse(`check "${check.name}" has neither "run" nor "fix"`);
      if (checks.some(({ name }) => name === check.name)) {
        throw refuse(`two checks are named "${check.name}"`);
      }
      checks.push({ ...check, step: step.name, stage, command, cwd: check.cwd ?? "." });
      if (serial) stage++;
    }
    stage++;
  }
  return checks;
}

function inherit(step: CheckConfig, member: CheckConfig): CheckConfig {
  return { ...step, ...member, ...(step.env && { env: { ...step.env, ...member.env } }) };
}
