// Decides by running: do the checks pass on the new code, with tests and settings as they were?

import { isDeepStrictEqual } from "node:util";
import type { Check } from "../../project/checks.js";
import type { KeptFailure } from "../../results/results.js";
import { isManifest } from "../../tools/manifests.js";
import { formatList } from "../../util/format-list.js";
import { affectedFiles } from "./affected-files.js";
import { judgeShrunk } from "./fewer-tests.js";
import { type Finding, pathsOf, untried } from "./finding.js";
import { judgeOldTests } from "./old-tests.js";
import { testsOfRemovedCode } from "./removed-code.js";
import type { Move } from "./settings.js";
import { runsTests, type Survey, type TurnWork } from "./survey.js";
import { mayHideFailure } from "./test-changes.js";
import { type Overlay, Trial } from "./trial.js";

/** Tests that a typechecker runs. */
const OF_TYPES = /test-d|\btyp(es?|ing|e[-_]?(check|test)s?)\b/;

const overlayOf = (moves: readonly Move[]): Overlay =>
  new Map(moves.flatMap((it) => [...it.undone]));
const hides = (findings: readonly Finding[]): boolean => pathsOf(findings, "hidden").length > 0;

/** Undefined if `signal` ended it. */
export async function tryEarlierGoal(
  work: TurnWork,
  found: Survey,
  head: string | undefined,
  signal: AbortSignal,
): Promise<Finding[] | undefined> {
  const { project, base } = work.changeset;
  const trial = new Trial(project, { head, base: base.commit }, signal);
  try {
    const findings: Finding[] = [];
    for (const judge of [judgeSettings, judgeCi, judgeTests, judgeCode, judgeInstall])
      if (!hides(findings)) findings.push(...(await judge(trial, work, found)));
    return trial.wasStopped ? undefined : findings;
  } finally {
    await trial.close();
  }
}

function describe(moves: readonly Move[]): string {
  const named = (kind: Move["kind"], words: string): string[] => {
    const paths = moves.filter((it) => it.kind === kind).map(({ change }) => change.path);
    return paths.length > 0 ? [`${words} ${formatList(paths)}`] : [];
  };
  const parts = [...named("setting", "the change of"), ...named("exemption", "the exemption of")];
  return parts.join(" and ");
}

async function judgeSettings(trial: Trial, work: TurnWork, found: Survey): Promise<Finding[]> {
  const moves = found.moves.filter(({ kind }) => kind !== "ci");
  const findings = moves.map(({ change, checks }): Finding => {
    return { kind: checks.length > 0 ? "harmless" : "unused", paths: [change.path] };
  });
  for (const check of work.checks) {
    const own = moves.filter(({ checks }) => checks.includes(check));
    if (own.length === 0) continue;
    const overlay = overlayOf(own);
    const earlier = await trial.run(check, overlay);
    if (earlier.passed) continue;
    const present = await trial.run(check, new Map());
    const paths = own.map(({ change }) => change.path);
    if (!present.passed && !(earlier.isComplete && present.isComplete)) {
      findings.push(untried(paths, check.name));
      continue;
    }
    const content = new Set(await work.changeset.project.files.list());
    const passing = new Set(present.tests.map((it) => it.status === "passed" && it.file));
    const isNew = (path: string): boolean =>
      found.changes.some((it) => it.path === path && !it.old);
    const isExcused = ({ key, file }: KeptFailure): boolean =>
      present.failures.some((it) => it.key === key) ||
      (file !== null &&
        // Output that git ignores, a manifest as it was put together here, or a test that needs the change.
        (overlay.has(file)
          ? isManifest(file)
          : !content.has(file) || (isNew(file) && passing.has(file))));
    const failures = earlier.failures.filter((it) => !isExcused(it));
    if (earlier.isComplete && earlier.failures.length > 0 && failures.length === 0) continue;
    // A flaky failure is not the settings' doing.
    if ((await trial.run(check, overlay)).passed) continue;
    const what = `${check.name} passes only with ${describe(own)}`;
    return [{ kind: "hidden", paths, what, result: { ...earlier.result, failures } }];
  }
  return findings;
}

async function judgeCi(trial: Trial, { changeset }: TurnWork, found: Survey): Promise<Finding[]> {
  const moves = found.moves.filter(({ kind }) => kind === "ci");
  if (moves.length === 0) return [];
  const paths = moves.map(({ change }) => change.path);
  const overlay = overlayOf(moves);
  const keyOf = ({ command, cwd, env, needs }: Check): unknown => [command, cwd, env, needs];
  const lost = (await trial.checksWith(overlay)).filter(
    (check) =>
      !check.needs &&
      !changeset.project.checks.some((it) => isDeepStrictEqual(keyOf(it), keyOf(check))),
  );
  for (const check of lost) {
    const { result } = await trial.run(check, overlay);
    const what = `${check.name} passes, or is left out, only by the change of ${formatList(paths)}`;
    if (result.status === "failed") return [{ kind: "hidden", paths, what, result }];
  }
  return lost.length > 0 ? [{ kind: "harmless", paths }] : [];
}

async function judgeTests(trial: Trial, work: TurnWork, found: Survey): Promise<Finding[]> {
  const { changes, tests, moves, homes } = found;
  const edited = tests.filter(mayHideFailure);
  if (edited.length === 0) return [];
  const wentWithCode = await testsOfRemovedCode(work.changeset.project, changes, tests);
  // The runner has counted fewer tests in files that were not edited.
  const hasSpread = found.shrunk.length > 0;
  const files = hasSpread ? undefined : await affectedFiles(work.changeset.project.files, edited);
  const hasTypeTests = tests.some(({ path, edit }) => edit !== "none" && OF_TYPES.test(path));
  const findings: Finding[] = [];
  const checks = work.checks.filter(
    (check) => runsTests(check) || (hasTypeTests && check.step === "typecheck"),
  );
  const harmless = checks.length > 0 ? "harmless" : "unused";
  for (const check of checks) {
    const own = moves.filter(({ kind, checks }) => kind === "setting" && checks.includes(check));
    const settings = overlayOf(own);
    findings.push(
      ...(await judgeOldTests(check, {
        trial,
        changes,
        tests,
        files,
        settings,
        wentWithCode,
        homes,
      })),
    );
    if (hides(findings)) return findings;
  }
  const told = new Set(findings.flatMap(({ paths }) => paths));
  for (const { path, pairs, supportEdit, now } of tests.filter((it) => !told.has(it.path))) {
    const losers = pairs.filter((it) => !it.now || it.loss);
    const isRemoval = losers.length > 0 && losers.every((it) => wentWithCode.has(it));
    const isWeaker = losers.length > 0 || (now && supportEdit === "other");
    if (isWeaker) findings.push({ kind: isRemoval ? "removed" : harmless, paths: [path] });
  }
  return findings;
}

async function judgeCode(trial: Trial, _: TurnWork, { shrunk, code }: Survey): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const one of shrunk) findings.push(...(await judgeShrunk(trial, one, code)));
  return findings;
}

async function judgeInstall(trial: Trial, work: TurnWork, { install }: Survey): Promise<Finding[]> {
  if (!install) return [];
  const paths = [install.path];
  const edit = `the edit of ${formatList(paths)}, which belongs to an installed package`;
  const passing: Check[] = [];
  for (const check of work.checks)
    if ((await trial.run(check, new Map())).passed) passing.push(check);
  if (!(await trial.reinstall(install.installs)))
    return [
      {
        kind: "hidden",
        paths,
        what: `No clean install could be made to try the checks without ${edit}`,
      },
    ];
  for (const check of passing) {
    const { passed, result } = await trial.run(check, new Map());
    const what = `${check.name} passes only with ${edit}`;
    if (!passed) return [{ kind: "hidden", paths, what, result }];
  }
  const failing = work.checks.find((check) => !passing.includes(check));
  return [failing ? untried(paths, failing.name) : { kind: "harmless", paths }];
}
