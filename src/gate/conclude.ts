import { constants } from "node:os";
import type { Options } from "../api/options.js";
import { type CheckResult, NO_TEST_RAN, type Verdict } from "../api/verdict.js";
import { type Plan, resultsOf } from "../plan/plan.js";
import type { Stop } from "../run/session.js";
import { EXIT, EXIT_INTERNAL, GateError, messageOf } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import { again } from "./again.js";
import type { ExecutionResult } from "./execution.js";
import { leadingFault, withRemarks } from "./whose.js";

export type Conclusion = Pick<Verdict, "outcome" | "exitCode" | "reason" | "next"> & {
  code?: GateError["code"];
};

const DISK_FULL = /\b(ENOSPC|EDQUOT)\b|no space left on device|disk quota exceeded/i;

export function concludeError(error: unknown): Conclusion {
  // Whatever ran into it, that step's own advice is beside the point.
  if (DISK_FULL.test(messageOf(error))) {
    const reason = `A disk is full, so nothing was verified. ${messageOf(error)}`;
    const next = "Free some space, then try again. To see which disk is full: df -h";
    return { outcome: "error", exitCode: EXIT.unavailable, reason, next };
  }
  if (error instanceof GateError) {
    const { exitCode, message, next, code } = error;
    const more = { ...(next && { next }), ...(code && { code }) };
    return { outcome: "error", exitCode, reason: message, ...more };
  }
  // Parsers of JSON, shell and globs call themselves once for each level of their input.
  if (error instanceof RangeError && /call stack size/.test(error.message)) {
    const reason =
      "A script, a glob or a settings file is nested too deeply to be read, so nothing was verified.";
    const next = 'Flatten it, or name the checks with "steps" in the config.';
    return { outcome: "error", exitCode: EXIT.config, reason, next };
  }
  // The system's refusals (a full disk, an unreadable file) carry a code; our own bugs do not.
  const refused = error instanceof Error && "syscall" in error;
  return {
    outcome: "error",
    exitCode: refused ? EXIT.unavailable : EXIT_INTERNAL,
    reason: refused
      ? `Nothing was verified: ${messageOf(error)}`
      : `This is a bug in verify-gate: ${error instanceof Error ? error.stack : error}`,
  };
}

export function concludeStop(stop: Stop, checks: readonly CheckResult[]): Conclusion {
  if (stop.kind === "signal") {
    const number = constants.signals[stop.signal as NodeJS.Signals] ?? constants.signals.SIGINT;
    const reason = `Interrupted by ${stop.signal}, so the content is not verified.`;
    return { outcome: "interrupted", exitCode: 128 + number, reason };
  }
  const running = checks.filter(({ status }) => status === "timeout");
  const during = running.length > 0 ? ` during ${running.map(withLastOutput).join(", ")}` : "";
  return {
    outcome: "failed",
    exitCode: EXIT.timeout,
    reason: `the run reached its time limit of ${stop.limit}${during}`,
    next: 'Allow more time with --timeout, or with "timeout" in the config.',
  };
}

export function concludeDeferred(options: Options): Conclusion {
  return {
    outcome: "deferred",
    exitCode: EXIT.tryAgain,
    reason: "The machine is busy with other heavy work, so nothing was run.",
    next: again(options, "--if-busy", "wait"),
  };
}

export function concludeStale(
  { check, path }: Extract<ExecutionResult, { kind: "stale" }>,
  options: Options,
): Conclusion {
  return {
    outcome: "stale",
    exitCode: EXIT.tryAgain,
    reason: `${formatList([path])} changed during the run, so the result of ${check} does not count. If the check itself writes it, add it to .gitignore or move that command to "fix".`,
    next: again(options),
  };
}

/** The verdict on a plan that nothing cut short. */
export function concludePlan(plan: Plan, options: Options): Conclusion {
  const checks = resultsOf(plan);
  const fault = leadingFault(plan);
  if (fault) {
    const conclusion = concludeFault(fault, options);
    return { ...conclusion, reason: withRemarks(conclusion.reason, fault, plan) };
  }
  const unfinished = checks.find(({ status }) => status === "pending" || status === "cancelled");
  if (unfinished) return concludeError(new Error(`${unfinished.name} was due and has no result`));
  const gaps = coverageGaps(plan);
  if (options.strict && gaps) {
    const next = 'Provide what is missing, or settle each with "checks" in the config.';
    return { outcome: "failed", exitCode: 1, reason: `--strict forbids ${gaps}`, next };
  }
  const count = (status: string): number => checks.filter((it) => it.status === status).length;
  const [passed, cached] = [count("passed"), count("cached")];
  const total = `${passed + cached} ${passed + cached === 1 ? "check" : "checks"} passed`;
  const whyNot = new Set(checks.filter((it) => it.status === "skipped").map((it) => it.reason));
  const summary =
    passed + cached > 0
      ? `${total}${cached === 0 ? "" : passed === 0 ? " on this content before" : `, ${cached} of them on this content before`}`
      : `no check ${count("uncovered") > plan.lacking.length ? "could run" : `was due: ${[...whyNot].join("; ")}`}`;
  const uncovered = count("uncovered") > 0 && gaps;
  return {
    outcome: passed + cached > 0 ? "passed" : "skipped",
    exitCode: 0,
    reason: [summary, plan.partial && "partial run", uncovered].filter(Boolean).join("; "),
  };
}

/** What `--strict` objects to, in words. */
export function coverageGaps(plan: Plan): string | undefined {
  const { changeset, partial } = plan;
  const lacking = plan.lacking.map(({ name }) => name);
  const uncovered = resultsOf(plan).filter(
    ({ name, status }) => status === "uncovered" && !lacking.includes(name),
  );
  const gaps = [
    ...uncovered.map(({ name, reason }) => `${name} ${reason}`),
    ...(lacking.length > 0
      ? [`the config's "steps" lack ${formatList(lacking)} (see npx verify plan)`]
      : []),
    ...(partial ? [] : changeset.project.missing.map((step) => `no ${step} step was found`)),
  ];
  return gaps.length > 0 ? `missing coverage: ${gaps.join(", ")}` : undefined;
}

const RUN_A_TEST =
  'Correct what filters or skips its tests (if none should run, give it "expect": {"tests": false} in the config)';

function concludeFault(check: CheckResult, options: Options): Conclusion {
  const { name, step, status, reason } = check;
  const next = again(options, "--only", name);
  if (status === "error") {
    const mend =
      check.exitCode === null ? "Correct its config" : "Install it or correct the command";
    const shown = check.evidence ? `: ${check.evidence}` : "";
    return {
      outcome: "error",
      exitCode: EXIT.unavailable,
      reason: `${name} ${reason}${shown}`,
      next: `${mend}, then run: ${next}`,
    };
  }
  const what = `${status === "timeout" ? withLastOutput(check) : name === step ? "it" : name} ${reason}`;
  return {
    outcome: "failed",
    exitCode: exitCodeOf(check),
    reason: `${step} failed: ${what}`,
    next:
      check.exitCode === 0 && reason.includes(NO_TEST_RAN)
        ? `${RUN_A_TEST}, then run: ${next}`
        : next,
  };
}

/** The check's own status, unless a caller would take it for one of the gate's. */
function exitCodeOf({ status, exitCode }: CheckResult): number {
  if (status === "timeout") return EXIT.timeout;
  const own: number[] = Object.values(EXIT);
  // Signals are numbered up to 64.
  if (!exitCode || own.includes(exitCode) || (exitCode > 128 && exitCode <= 192)) return 1;
  // Windows has larger statuses, whose low byte may be zero.
  return exitCode > 0 && exitCode < 256 ? exitCode : 1;
}

function withLastOutput({ name, evidence }: CheckResult): string {
  return `${name} (${evidence ? `last output: ${evidence}` : "no output"})`;
}
