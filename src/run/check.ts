import { join, relative } from "node:path";
import { type CheckResult, ranNoTest } from "../api/verdict.js";
import type { Trace } from "../observe/trace.js";
import type { TracerOptions } from "../observe/tracer.js";
import { OutputBuffer } from "../output/buffer.js";
import type { Request } from "../probe/entry.js";
import type { Supervisor } from "../process/supervisor.js";
import type { Check } from "../project/checks.js";
import { Collector, fieldsOf } from "../results/collect.js";
import { failedOnProbe } from "../results/probes.js";
import type { Results, TestListener } from "../results/results.js";
import { now } from "../system/clock.js";
import { keepingRedirect } from "../tools/python/redirect.js";
import { toMilliseconds } from "../util/duration.js";
import { Bleach, inColour } from "./colours.js";
import { describeEnding, type Ending, UNSTARTED } from "./ending.js";
import { Expecter } from "./expect.js";
import type { Session } from "./session.js";

export interface Launch {
  session: Session;
  supervisor: Supervisor;
  /** The top of the working tree or a private checkout, and the config's folder in it. */
  root: string;
  dir: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  grouped: boolean;
  /** What its test runners are asked for. */
  request?: Request;
  /** Has it observed. */
  observe?: Pick<TracerOptions, "skip" | "calls" | "cache"> & { onTrace(trace: Trace): void };
  onTest?: TestListener;
  /** Gets all that its tools reported, after each try. */
  onResults?(results: Results, output: OutputBuffer): void;
}

type Judgement = Pick<CheckResult, "status" | "reason">;

/** Runs a check's own command, with its retries. */
export async function runCheck(check: Check, launch: Launch): Promise<CheckResult> {
  const started = now();
  const role = check.run ? "run" : "fix";
  for (let attempt = 1; ; attempt++) {
    const result = await runOnce(check, launch, role, attempt);
    const failed = result.status === "failed" || result.status === "timeout";
    if (failed && attempt <= (check.retries ?? 0) && !launch.signal.aborted) continue;
    const flaky = result.status === "passed" && attempt > 1;
    return {
      ...result,
      durationMs: Math.round(now() - started),
      ...(flaky && { flaky, reason: `flaky: passed on try ${attempt}` }),
    };
  }
}

/** Runs one command of a check, streams and logs its output, and judges how it ended. */
export async function runOnce(
  check: Check,
  launch: Launch,
  role: "run" | "fix" | "setup",
  attempt = 1,
  isUnprobed = false,
): Promise<CheckResult> {
  const { session, supervisor, root, dir, env, signal, grouped, request = {}, onResults } = launch;
  const { name, step } = check;
  const command = role === "fix" ? `${check.fix}` : check.command;
  const started = now();
  const log = session.transcript.openLog(name);
  const expecter = new Expecter(check.expect);
  const output = new OutputBuffer();
  const cwd = join(dir, check.cwd);
  session.emit({ kind: "started", name, step, command, cwd, role, grouped, attempt });
  const calls = role === "run" ? check.calls : [];
  const keepsText = check.expect?.output !== undefined;
  const withYarn = /\byarn\b/.test(command)
    ? await (await import("./committed-yarn.js")).withCommittedYarn(command, cwd, env)
    : command;
  const line = keepingRedirect(withYarn, env);
  const observe = isUnprobed ? undefined : launch.observe;
  const tracer =
    observe &&
    (await (await import("../observe/tracer.js")).openTracer({ line, root, cwd, env, ...observe }));
  const collector = await Collector.open({
    line: tracer?.line ?? line,
    root,
    cwd,
    env: tracer?.env ?? env,
    calls,
    request,
    keepsText,
    isUnprobed,
    onTest: launch.onTest,
  });
  const coloured =
    role === "run" && session.terminal.hasColours ? inColour(check, collector, cwd) : undefined;
  const bleach = coloured && new Bleach();
  const keep = (text: Buffer): void => {
    if (text.length === 0) return;
    log.write(text);
    output.push(text);
    expecter.add(text);
  };
  const show = (chunk: Buffer): unknown => {
    if (chunk.length === 0) return undefined;
    keep(bleach?.push(chunk) ?? chunk);
    return session.emit({ kind: "output", name, chunk });
  };
  const exit = await supervisor.run({
    line: (coloured ?? collector).line,
    cwd,
    env: (coloured ?? collector).env,
    signal,
    timeoutMs: check.timeout ? toMilliseconds(check.timeout) : undefined,
    onOutput: (chunk) => show(collector.read(chunk)),
  });
  show(collector.rest());
  if (bleach) keep(bleach.end());
  session.emit({ kind: "ended", name });
  const results = await collector.finish(exit, {
    output: () => output.tail().kept.toString(),
    run: (call) => supervisor.run({ ...call, cwd, env, signal }),
  });
  const succeeded = exit.kind === "exited" && exit.code === 0;
  const trace = await tracer?.finish(succeeded);
  const hasFailed = exit.kind === "exited" && exit.code !== 0;
  if (hasFailed && !isUnprobed && failedOnProbe(output.tail().kept.toString())) {
    log.close();
    return runOnce(check, launch, role, attempt, true);
  }
  onResults?.(results, output);
  if (trace) observe?.onTrace(trace);
  const idle =
    succeeded && !request.files && !trace?.skipped.size && (await whyIdle(check, results));
  const unmet = (): string | undefined => expecter.unmet(dir) ?? (idle || undefined);
  const judged = exit.kind === "aborted" ? judgeAbort(session) : judge(exit, check, unmet);
  const path = log.close();
  const faulty = judged.status !== "passed" && judged.status !== "cancelled";
  return {
    name,
    step,
    command,
    ...judged,
    exitCode: exit.kind === "exited" ? exit.code : null,
    durationMs: Math.round(now() - started),
    ...(idle
      ? { cause: "product" }
      : faulty && (await explain(judged, output.tail().kept.toString()))),
    ...fieldsOf(results, faulty),
    ...(faulty && (await rerunOf(check, results, dir, session))),
    ...(path && { log: path }),
  };
}

async function whyIdle(check: Check, results: Results): Promise<string | undefined> {
  if (check.expect?.tests === false || !results.isComplete || !ranNoTest(results)) return undefined;
  const { whyTestsWereDue } = await import("./no-tests.js");
  return whyTestsWereDue(check, results);
}

async function rerunOf(
  check: Check,
  results: Results,
  dir: string,
  session: Session,
): Promise<Pick<CheckResult, "rerun">> {
  const { rerunCommand } = await import("../results/rerun.js");
  // The check may have run in a private checkout, but the user runs it again in the working tree.
  const atHome = (path: string): string => join(session.dir ?? dir, relative(dir, path));
  const rerun = rerunCommand(check, results, atHome);
  return rerun ? { rerun } : {};
}

function judge(ending: Ending, { timeout }: Check, unmet: () => string | undefined): Judgement {
  const reason = describeEnding(ending, timeout);
  if (ending.kind === "timeout") return { status: "timeout", reason };
  if (ending.kind === "unstarted") return { status: "error", reason };
  if (ending.kind === "signalled") return { status: "failed", reason };
  const why = UNSTARTED[ending.code];
  if (why) return { status: "error", reason: `could not start: ${why} (exit ${ending.code})` };
  if (ending.code !== 0) return { status: "failed", reason };
  const problem = unmet();
  if (problem) return { status: "failed", reason: `${reason}, but ${problem}` };
  return { status: "passed", reason };
}

function judgeAbort({ stop }: Session): Judgement {
  if (stop?.kind === "timeout") {
    const reason = `was running when the run reached its limit of ${stop.limit}`;
    return { status: "timeout", reason };
  }
  return { status: "cancelled", reason: stop ? "interrupted" : "another check of its step failed" };
}

async function explain({ status }: Judgement, output: string): Promise<Partial<CheckResult>> {
  const { diagnose, diagnoseHang, whyUnstarted } = await import("../output/diagnose/cause.js");
  const missing = (status === "failed" || status === "error") && whyUnstarted(output);
  const { cause, evidence } = (status === "timeout" ? diagnoseHang : diagnose)(output);
  const shown = evidence && { evidence };
  if (!missing) return { cause: status === "error" ? "dependency" : cause, ...shown };
  return { status: "error", reason: `could not start: ${missing}`, cause: "dependency", ...shown };
}
