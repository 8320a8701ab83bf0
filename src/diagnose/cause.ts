import type { Cause } from "../verdict.js";
import { linesOf, statementsOf } from "./lines.js";
import { missingModuleCause } from "./modules.js";
import { EXCEPTION, FINDINGS, MISTAKE, SUMMARIES } from "./product.js";
import { surroundingCause } from "./surroundings.js";

export interface Diagnosis {
  cause: Cause;
  /** The line that shows the cause; for `unresolved`, the last one. */
  evidence: string | undefined;
}

type Judge = (line: string) => Cause | undefined;

function firstOf(lines: string[], judge: Judge): Diagnosis | undefined {
  for (const line of lines) {
    const cause = judge(line);
    if (cause) return { cause, evidence: line.trim() };
  }
  return undefined;
}

function productIf(...patterns: RegExp[]): Judge {
  return (line) => (patterns.some((pattern) => pattern.test(line)) ? "product" : undefined);
}

/** A field of a printed error object says less than the message above it. */
const FIELD = /^\s*(?:code|errno|syscall): |^npm (?:error|ERR!) (?:code|errno|syscall) /;

/** Tells from a failed command's output what kind of fault it met. */
export function diagnose(output: string): Diagnosis {
  const lines = linesOf(output);
  const statements = statementsOf(lines);
  // Tools list findings from the top, while what ends a program comes last.
  const latestFirst = statements.toReversed();
  const [finding, mistake] = [productIf(...FINDINGS), productIf(MISTAKE)];
  const fault: Judge = (line) =>
    (EXCEPTION.test(line) || !SUMMARIES[0]?.test(line) ? missingModuleCause(line) : undefined) ??
    surroundingCause(line, lines) ??
    mistake(line);
  const findings = statements.filter(finding);
  const compilerFindings = findings.filter((line) => !/assert|expect/i.test(line));
  const messages = latestFirst.filter((line) => !FIELD.test(line));

  return (
    // One missing package brings a typechecker to many more errors.
    firstOf(compilerFindings, missingModuleCause) ??
    firstOf(findings, finding) ??
    firstOf(messages, fault) ??
    firstOf(latestFirst, fault) ??
    firstOf(latestFirst, productIf(EXCEPTION)) ??
    firstOf(statements, productIf(...SUMMARIES)) ?? {
      cause: "unresolved",
      evidence: lines.at(-1)?.trim(),
    }
  );
}
