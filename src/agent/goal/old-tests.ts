// Runs the tests of the turn's start on its code, and accounts for each one that fails.
//
// A test whose expectation has changed fails on the earlier code. One that passes on both, where
// its earlier version told them apart, has been weakened, in whatever way.
import type { Check } from "../../project/checks.js";
import type { KeptFailure } from "../../results/results.js";
import { type FileChange, mixed, type Side } from "./changes.js";
import { type Finding, untried } from "./finding.js";
import { likeness, wordsIn } from "./syntax/edits.js";
import { mayHideFailure, type TestChange, type TestPair } from "./test-changes.js";
import type { Outcome, Overlay, RanTest, Trial } from "./trial.js";

export interface OldTests {
  trial: Trial;
  changes: readonly FileChange[];
  /** The changes that no person has approved. */
  tests: readonly TestChange[];
  /** The test files that they can affect, unless that may be any. */
  files: readonly string[] | undefined;
  /** The settings of the turn's start, which apply to every run. */
  settings: Overlay;
  wentWithCode: ReadonlySet<TestPair>;
  /** The files to which code has moved. */
  homes: ReadonlySet<string>;
}

const LOSSES = {
  gone: "no longer runs",
  disabled: "is skipped, or expected to fail",
  ignored: "fails, and the run passes all the same",
  assertion: "has lost an assertion",
  loosened: "has been loosened",
  blind: "has been changed so that it passes with or without the change of the code",
};
type Verdict = keyof typeof LOSSES | "removed" | "expected";

const ALIKE = 0.5;

const hasReport = ({ isComplete, failures }: Outcome, file: string | null | undefined): boolean =>
  isComplete && !failures.some((it) => it.entry.kind === "fault" && it.file === file);

function pairOf({ name, file, line }: KeptFailure, all: readonly TestPair[]): TestPair | undefined {
  const pairs = all.filter(({ old }) => old.path === file);
  const named = pairs.filter(({ old }) => old.name && name.includes(old.name));
  const holds = ({ old: { body } }: TestPair): boolean =>
    line !== null && body.line <= line && line <= body.lastLine;
  const longest = Math.max(...named.map(({ old }) => old.name.length));
  const isInherited = ({ old, edit }: TestPair): boolean =>
    edit !== "none" && old.name !== "" && name.replace(/\[.*/, "").endsWith(old.name);
  return (
    named.find(holds) ??
    pairs.find(holds) ??
    named.find((it) => it.old.name.length === longest) ??
    all.find(isInherited)
  );
}

/** The test that has taken a failing one's place, by the runner's report. */
function successorOf(
  { name, file }: KeptFailure,
  pair: TestPair | undefined,
  before: readonly RanTest[],
  after: readonly RanTest[],
): RanTest | undefined {
  const home = pair?.now && pair.old.path === file ? pair.now.path : file;
  const isIt = (it: RanTest): boolean => it.name === name && it.file === home;
  const twins = after.filter(isIt);
  if (twins.length > 0 && (!pair || pair.now))
    return twins.find(({ status }) => status === "skipped") ?? twins[0];
  if (pair && !pair.now) return undefined;
  const known = new Set(before.map((it) => `${it.file}\n${it.name}`));
  const title = pair?.now?.name;
  const score = (it: RanTest): number =>
    likeness(wordsIn(it.name), wordsIn(name)) +
    Number(Boolean(title) && it.name.includes(`${title}`));
  return after
    .filter((it) => it.file === home && !known.has(`${it.file}\n${it.name}`) && score(it) >= ALIKE)
    .sort((a, b) => score(b) - score(a))[0];
}

export async function judgeOldTests(check: Check, given: OldTests): Promise<Finding[]> {
  const { trial, changes, tests, files, settings, wentWithCode, homes } = given;
  const open = tests.filter(mayHideFailure);
  const judged = new Set(tests.map(({ path }) => path));
  const outcomes = new Map<string, Promise<Outcome>>();
  const isCode = ({ isTest, path }: FileChange): boolean => !isTest && !settings.has(path);
  const mayGoBack = changes.some(isCode) && !changes.some((it) => isCode(it) && it.isLost);

  function outcome(code: Side, side: Side): Promise<Outcome> {
    const overlay = changes
      .filter((it) => (code === "old" && isCode(it)) || (side === "old" && judged.has(it.path)))
      // New tests may import what the new code added, but what it moved would stand in for the old.
      .filter((it) => it.isTest || it.old || homes.has(it.path))
      .map((it) => [it.path, mixed(it, code, judged.has(it.path) ? side : "now")] as const);
    const key = `${code} ${side}`;
    const run = outcomes.get(key) ?? trial.run(check, new Map([...overlay, ...settings]), files);
    outcomes.set(key, run);
    return run;
  }

  const old = await outcome("now", "old");
  const isAboutTests = (it: KeptFailure): boolean => it.name !== "coverage" || it.file !== null;
  if (old.passed || (old.isComplete && !old.failures.some(isAboutTests))) return [];
  const present = await outcome("now", "now");
  const stillFails = new Set(present.passed ? [] : present.failures.map(({ key }) => key));
  if (!present.passed && !(old.isComplete && present.isComplete))
    return [
      untried(
        open.map(({ path }) => path),
        check.name,
      ),
    ];
  const pairs = tests.flatMap((it) => it.pairs);
  const supportIsKept = tests.every((it) => it.supportEdit !== "other");

  function byText(pair: TestPair): Verdict | undefined {
    const loss = pair.now ? pair.loss : "gone";
    if (!loss || loss === "loosened") return undefined;
    return loss !== "disabled" && wentWithCode.has(pair) ? "removed" : loss;
  }

  async function ofTest(failure: KeptFailure, pair: TestPair | undefined): Promise<Verdict> {
    const told = pair && byText(pair);
    if (told) return told;
    const successor = successorOf(failure, pair, old.tests, present.tests);
    if (!successor) return pair && wentWithCode.has(pair) ? "removed" : "gone";
    if (successor.status === "skipped") return "disabled";
    const find = ({ tests: ran }: Outcome, one: Omit<RanTest, "status">): string | undefined =>
      ran.find(({ name, file }) => name === one.name && file === one.file)?.status;
    if (successor.status === "failed" && present.passed) {
      const wasTolerated = mayGoBack && find(await outcome("old", "old"), failure) === "failed";
      return wasTolerated ? "expected" : "ignored";
    }
    if (pair?.edit !== "other" && supportIsKept) return "expected";
    const earlier = mayGoBack && find(await outcome("old", "now"), successor);
    if (earlier === "failed") return "expected";
    if (earlier === "passed" && find(await outcome("old", "old"), failure) === "passed")
      return pair && wentWithCode.has(pair) ? "removed" : "blind";
    return pair?.loss ?? "expected";
  }

  /** Where no report says which test fails, any that has changed may be the one. */
  async function ofFiles(within: readonly TestChange[]): Promise<[string, string, Verdict][]> {
    const isRun = (path: string): boolean =>
      !present.isComplete || present.tests.some((it) => it.file === path && it.status === "passed");
    const own = within.flatMap((it) => it.pairs).filter(({ edit, now }) => edit !== "none" || now);
    const found = own.flatMap((pair): [string, string, Verdict][] => {
      const verdict = byText(pair) ?? (pair.now && !isRun(pair.now.path) ? "gone" : undefined);
      return verdict ? [[pair.old.path, pair.old.name, verdict]] : [];
    });
    const suspects = within.filter(({ edit }) => edit === "other");
    const isBlind =
      found.length === 0 &&
      suspects.length > 0 &&
      mayGoBack &&
      (await outcome("old", "now")).passed &&
      (await outcome("old", "old")).passed;
    const isLoosened = ({ pairs: all }: TestChange): boolean =>
      !mayGoBack && all.some(({ loss }) => loss);
    const rest = (isBlind ? suspects : within).map((it): [string, string, Verdict] => [
      it.path,
      "",
      isBlind ? "blind" : isLoosened(it) ? "loosened" : "expected",
    ]);
    return found.length > 0 ? found : rest;
  }

  const findings: Finding[] = [];
  const add = (path: string, name: string, verdict: Verdict, failure?: KeptFailure): void => {
    const others = open.filter((it) => it.supportEdit !== "none").map((it) => it.path);
    const paths = judged.has(path) ? [path] : others.length > 0 ? others : [...judged];
    if (verdict === "removed" || verdict === "expected") findings.push({ kind: verdict, paths });
    else {
      const what = `${name ? `The test ${JSON.stringify(name)}` : "A test"} in ${path} ${LOSSES[verdict]}`;
      const result = failure ? { ...old.result, failures: [failure] } : old.result;
      findings.push({ kind: "hidden", paths, what, result });
    }
  };
  const failures = old.failures.filter((it) => isAboutTests(it) && !stillFails.has(it.key));
  for (const failure of old.isComplete ? failures : []) {
    const { file, name } = failure;
    const isTest = failure.entry.kind === "test" && hasReport(present, file);
    const own = tests.filter(({ path }) => path === file);
    if (isTest) add(`${file}`, name, await ofTest(failure, pairOf(failure, pairs)), failure);
    else for (const it of await ofFiles(own.length > 0 ? own : open)) add(...it, failure);
  }
  if (!old.isComplete) for (const it of await ofFiles(open)) add(...it);
  return findings;
}
