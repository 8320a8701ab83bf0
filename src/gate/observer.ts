// Runs a check under observation, leaving out the files that have a receipt.
import { randomInt } from "node:crypto";
import { join, resolve } from "node:path";
import type { CheckResult } from "../api/verdict.js";
import type { Content } from "../git/content.js";
import { couldFind } from "../observe/calls.js";
import {
  type Input,
  nameIn,
  type Observation,
  observationOf,
  type Reuse,
  type Unit,
  type World,
} from "../observe/observation.js";
import { Staleness } from "../observe/stale.js";
import type { Trace } from "../observe/trace.js";
import { type Check, toolsOf } from "../project/checks.js";
import type { Selection } from "../receipts/observed.js";
import { demandOf } from "../receipts/scope.js";
import type { Observed } from "../receipts/store.js";
import type { Results } from "../results/results.js";
import { type Launch, runCheck } from "../run/check.js";
import { gitPath, isInside } from "../system/paths.js";
import { formatList } from "../util/format-list.js";
import type { Execution } from "./execution.js";
import { passedBefore } from "./reused-calls.js";
import { askWithoutObserving } from "./unobserved.js";

/** Of the files with a receipt, this share runs anyway, to find out a receipt that is wrong. */
const SAMPLE_SHARE = 0.01;
const LARGEST_SAMPLE = 5;

export interface ObservedRun {
  result: CheckResult;
  /** Absent if the run left nothing to go by. */
  observation?: Observation;
  /** The record that vouches for the files which did not run. */
  reusedFrom?: Observed | undefined;
  /** The paths outside the content that it tried to read, each with what is there. */
  looked?: [path: string, value: string][];
  /** What its command made before anything looked there. */
  made?: ReadonlySet<string> | undefined;
  /** The end of its output. */
  output?: string;
  /** Failures that were seen without observation too. */
  confirmed?: string[];
}

export interface Attempt {
  result: CheckResult;
  trace: Trace | undefined;
  results: Results | undefined;
  output?: string;
}

/** The part of a check that is left out. */
type Part = Omit<Reuse, "from">;

const NOTHING: Part = { files: [], calls: [] };
const isAny = ({ files, calls }: Part): boolean => files.length + calls.length > 0;

async function attempt(
  check: Check,
  launch: Launch,
  { files, calls }: Part,
  cached?: Observation,
): Promise<Attempt> {
  const cache = cached && {
    runs: cached.cachedAt ?? [],
    isOnlyInstalled: cached.shared.blind !== undefined,
  };
  const skip = files.map((it) => join(launch.root, it));
  const seen: Omit<Attempt, "result"> = { trace: undefined, results: undefined };
  const result = await runCheck(check, {
    ...launch,
    observe: { skip, calls: [...calls], cache, onTrace: (it) => (seen.trace = it) },
    onResults: (results, output) => {
      seen.results = results;
      seen.output = output.tail().kept.toString();
      launch.onResults?.(results, output);
    },
  });
  return { ...seen, result };
}

function sampleOf({ reused }: Selection): Set<string> {
  const size = Math.min(Math.round(reused.length * SAMPLE_SHARE) || 1, LARGEST_SAMPLE);
  const sample = new Set<string>();
  // With one file the sample would undo the receipt.
  while (reused.length > 1 && sample.size < size)
    sample.add(reused[randomInt(reused.length)] as string);
  return sample;
}

/** What `expect` looks for, or a later check such as a coverage report, may need every file to run. */
function mayNarrow(run: Execution, check: Check): boolean {
  return !check.prepare && !check.expect?.output && !run.feedsReport(check);
}

/** Whether a file has left objects changed that the receipts of the others do not allow for. */
function leavesMore(trace: Trace, { files }: Observation, root: string): boolean {
  return [...trace.files].some(([path, { leaves = [] }]) => {
    const known = files[gitPath(root, path)]?.leaves;
    return [...leaves].some((it) => !known?.includes(it));
  });
}

/** Whether the files that ran have shown that the others' receipts cannot be leaned on. */
function upsets(trace: Trace, { from, known }: Selection, left: Part, world: World): boolean {
  const { inputs, files, calls, shared } = from.observation;
  const { root } = world.view;
  const ran = [...trace.files.values()];
  const named = (paths: Iterable<string>): Set<string> =>
    new Set([...paths].map((path) => nameIn(root, path)));
  const written = named(trace.written);
  const claimed = named(ran.flatMap(({ claims = [] }) => [...claims]));
  const isTaken = (claim: string): boolean => {
    const path = resolve(root, claim);
    const isSeen = ran.some(({ paths }) => paths.read.has(path) || paths.stat.has(path));
    return isSeen || written.has(claim) || claimed.has(claim);
  };
  const staleness = new Staleness(from.observation, world, known);
  const isUpset = (unit: Unit | undefined): boolean => {
    if (!unit || staleness.of(unit) || unit.claims?.some(isTaken)) return true;
    const own = unit.inputs.map((at) => inputs[at] as Input);
    const searched = own.flatMap(([kind, name]) => (kind === "search" ? resolve(root, name) : []));
    return own.some(([, name]) => written.has(name)) || couldFind(new Set(searched), trace.written);
  };
  const units = [...left.files.map((it) => files[it]), ...left.calls.map((it) => calls[it])];
  if (leavesMore(trace, from.observation, root)) return true;
  return Boolean(trace.indivisible ?? staleness.of(shared)) || units.some(isUpset);
}

function withCounts(result: CheckResult, ran: number, { files, calls }: Part): CheckResult {
  const { tests, status, flaky } = result;
  const reused = files.length;
  const reason = [
    ...(reused > 0 ? [`ran ${ran} of ${ran + reused} files; the others passed before`] : []),
    ...(calls.length > 0 ? [passedBefore(calls)] : []),
  ].join("; ");
  return {
    ...result,
    ...(tests && ran + reused > 0 && { tests: { ...tests, files: ran, reused } }),
    ...(status === "passed" && !flaky && reason && { reason, narrowed: true }),
  };
}

/** `content` is what lies in the place that it runs in. */
export async function runObserved(
  run: Execution,
  check: Check,
  launch: Launch,
  content: Content,
): Promise<ObservedRun> {
  const { receipts, changeset } = run.plan;
  const observations = await receipts.observations();
  const world = (): Promise<World> => observations.world(check, content, launch.root);
  const now = !run.plan.fresh && (await receipts.fingerprint(check));
  const demand = demandOf(changeset.trigger, changeset.project.config);
  const selection =
    now && mayNarrow(run, check)
      ? await observations.select(check, now, demand, content, world)
      : undefined;
  const sample = selection ? sampleOf(selection) : new Set<string>();
  const skip: Part = {
    files: selection?.reused.filter((path) => !sample.has(path)) ?? [],
    calls: selection?.calls ?? [],
  };
  const leftBy = ({ trace }: Attempt): Part => ({
    files: skip.files.filter((path) => trace?.skipped.has(join(launch.root, path))),
    calls: skip.calls.filter((name) => trace?.skippedCalls.has(name)),
  });

  let cached = now ? await observations.lastWithValidCache(check, now, demand, world) : undefined;
  let last = await attempt(check, launch, skip, cached);
  if (isAny(skip) && !launch.signal.aborted && selection) {
    const { result, trace, results } = last;
    const left = leftBy(last);
    const isUnexplained =
      result.status === "failed" &&
      (!trace || left.files.length > 0) &&
      (results?.files.size === 0 || !!trace?.indivisible);
    const isUpset =
      result.status === "passed" && (!trace || upsets(trace, selection, left, await world()));
    if ((!trace || isAny(left)) && (isUnexplained || isUpset)) {
      run.session.inform(
        `${check.name} runs again with all its files, since a part does not tell.`,
      );
      cached = undefined;
      last = await attempt(check, launch, NOTHING);
      if (isUnexplained && last.result.status === "passed")
        receipts.limitObserving(check, "it fails when only some of its files run");
    }
  }
  const previous = await observations.latest(check);
  const again = (): Promise<Attempt> => attempt(check, launch, leftBy(last));
  const asked = await askWithoutObserving(run, check, launch, last, previous, again);
  if ("result" in asked) return asked;

  const { result, trace, results } = last;
  const wrong = [...sample].filter((path) => results?.files.has(path));
  if (wrong.length > 0) {
    await receipts.voidAll(check);
    run.session.warn(
      `${formatList(wrong)} failed although nothing that it was seen to read has changed. It is flaky, or depends on something that cannot be observed, so all receipts of ${check.name} are void.`,
    );
  }
  if (!trace || !/passed|failed/.test(result.status)) return { result };
  const left = leftBy(last);
  const { listing } = (await world()).view;
  // A formatter also walks through files that git ignores. Tests may be built files.
  const counts = (path: string): boolean => listing.entries.has(path) || check.step === "test";
  const ran = [...trace.files.keys()].map((path) => gitPath(launch.root, path));
  const counted = withCounts(result, ran.filter(counts).length, {
    ...left,
    files: left.files.filter(counts),
  });
  if (wrong.length > 0) return { result: counted };
  // A runner that stopped early never came to some of the files that have a receipt.
  const kept =
    result.status === "passed"
      ? left
      : { ...skip, files: skip.files.filter((it) => !trace.files.has(join(launch.root, it))) };
  const mayKeep =
    selection &&
    isAny(kept) &&
    (result.status === "passed" || !upsets(trace, selection, kept, await world()));
  const reuse = mayKeep ? { from: selection.from.observation, ...kept } : undefined;
  const observation = observationOf(trace, await world(), reuse, cached);
  observation.indivisible ??= receipts.observingLimit(check)?.why;
  // A failure may have kept a second call from running the same tool or files another way.
  if (result.status === "failed") {
    for (const name of trace.calls.keys()) delete observation.calls[name];
    if (!isOneRunner(check)) observation.files = {};
  }
  const looked = lookedOutside(trace, await world());
  return {
    result: counted,
    looked,
    // What did not run may have looked there first.
    made: reuse ? undefined : trace.made,
    output: `${last.output}`,
    observation,
    reusedFrom: reuse && selection?.from,
    ...asked,
  };
}

function lookedOutside(
  { shared, beside, calls, files }: Trace,
  { view }: World,
): [string, string][] {
  const all = [shared, beside, ...calls.values(), ...files.values()].flatMap(({ paths }) => [
    ...paths.read,
    ...paths.resolve,
  ]);
  return [...new Set(all)]
    .filter((path) => isInside(view.root, path))
    .map((path) => gitPath(view.root, path))
    .filter((path) => !view.listing.entries.has(path))
    .map((path) => [path, view.stat(path)]);
}

/** One tool takes files one by one, and only linters and typecheckers come after it. */
function isOneRunner(check: Check): boolean {
  const runners = toolsOf(check).filter(
    ({ kinds: [kind] }) => kind !== "lint" && kind !== "typecheck",
  );
  const first = check.calls.findIndex(({ tool }) => tool === runners[0]?.name);
  return runners.length === 1 && check.calls.slice(first).every(({ tool }) => tool);
}
