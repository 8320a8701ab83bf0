// Sets the tests of a turn's start beside those of its end, across all changed files.
import { posix } from "node:path";
import type { FileChange } from "./changes.js";
import { MovedCode } from "./moved-code.js";
import {
  assertionsIn,
  type Edit,
  editOf,
  keyOf,
  likeness,
  lossOf,
  mayInterfere,
  maySwallow,
  targetOf,
  wordsIn,
  worst,
} from "./syntax/edits.js";
import { patches } from "./syntax/patches.js";
import { allWords, isLiteral, type Statement } from "./syntax/statements.js";
import { readTestFile, type TestFile, type WrittenTest } from "./syntax/test-file.js";
import { isName, isString } from "./syntax/tokens.js";

export interface TestPair {
  old: WrittenTest;
  /** Undefined if nothing has taken its place. */
  now: WrittenTest | undefined;
  edit: Edit;
  loss: ReturnType<typeof lossOf>;
}

export interface TestChange {
  path: string;
  old: TestFile | undefined;
  now: TestFile | undefined;
  /** One for each test of `old`. */
  pairs: TestPair[];
  /** Of all in the file that is not a test. */
  supportEdit: Edit;
  /** The change may alter what the tests of other files do, or whether they run. */
  spreads: boolean;
  edit: Edit;
}

const SNAPSHOT =
  /\.(snap|snapshot|golden|expected|approved|verified)(\.[^/]*)?$|(^|\/)_*(snapshots?|goldens?)_*\//;
/** A runner loads these without being told. */
const LOADS_ITSELF = /(^|\/)(conftest\.py$|__mocks__\/)/;
/** In a new test, these reach the other tests. */
const AFFECTS_OTHERS =
  /\. only\b|\bonly : true|\b(fit|fdescribe) \(|(process|pytest|sys|os) \. _?exit\b/;
const ALIKE = 0.7;
/** Beyond this, setting each test beside each other would take too long. */
const MOST_COMPARED = 250_000;

export function mayHideFailure({ edit }: TestChange): boolean {
  return edit === "inputs" || edit === "other";
}

const whole = ({ around, body }: WrittenTest): Statement[] => [...around, body];

function meaningOf({ name, body }: WrittenTest): string[] {
  const words = allWords(body).filter((word) => isName(word) || isString(word) || /^\d/.test(word));
  return [...words, ...wordsIn(name)];
}

function pairUp(olds: readonly WrittenTest[], nows: readonly WrittenTest[]): TestPair[] {
  const free = new Set(nows);
  const partners = new Map<WrittenTest, WrittenTest>();
  const join = (old: WrittenTest, now: WrittenTest | undefined): void => {
    if (now && !partners.has(old) && free.delete(now)) partners.set(old, now);
  };
  const by = (key: (test: WrittenTest) => string): void => {
    const known = new Map<string, WrittenTest[]>();
    for (const now of free) {
      const same = known.get(key(now)) ?? [];
      known.set(key(now), same);
      same.push(now);
    }
    for (const old of olds) if (!partners.has(old)) join(old, known.get(key(old))?.shift());
  };
  by(({ path, suites, name, body }) => `${path}\n${suites}${name}\n${keyOf(body)}`);
  by(({ path, suites, name }) => `${path}\n${suites}${name}`);
  by(({ name, body }) => `${name}\n${keyOf(body)}`);
  by(({ body }) => keyOf(body));
  by(({ suites, name }) => `${suites}${name}`);
  by(({ name }) => name);
  const left = olds.filter((old) => !partners.has(old));
  const meanings = new Map([...left, ...free].map((test) => [test, meaningOf(test)]));
  const score = (old: WrittenTest, now: WrittenTest): number =>
    editOf(old.body, now.body) === "values"
      ? 1
      : likeness(meanings.get(old) ?? [], meanings.get(now) ?? []);
  const scored = (left.length * free.size > MOST_COMPARED ? [] : left).flatMap((old) =>
    [...free].map((now) => ({ old, now, score: score(old, now) })),
  );
  for (const it of scored.sort((a, b) => b.score - a.score))
    if (it.score >= ALIKE) join(it.old, it.now);

  return olds.map((old) => {
    const now = partners.get(old);
    if (!now) return { old, now, edit: "other", loss: undefined };
    const [before, after] = [whole(old), whole(now)];
    const edits = before.map((it, at) => editOf(it, after[at] ?? it));
    // Go runs `TestA` and not `testA`, and pytest the other way round.
    const isCollected = !/^test/i.test(old.name) || now.name.startsWith(old.name.slice(0, 4));
    const edit = before.length === after.length && isCollected ? worst(edits) : "other";
    return { old, now, edit, loss: lossOf(before, after) };
  });
}

function newWordsOf({ old, now, edit }: TestPair): string[] {
  if (!now || edit === "none") return [];
  const known = new Set(whole(old).flatMap(allWords));
  return whole(now)
    .flatMap(allWords)
    .filter((word) => !known.has(word));
}

function supportEditOf(
  old: TestFile,
  now: TestFile,
  kept: readonly WrittenTest[],
  moved: MovedCode,
  newlyUsed: ReadonlySet<string>,
): Edit {
  const edits: Edit[] = [];
  for (const [name, source] of now.imports) {
    const before = old.imports.get(name);
    if (old.names.has(name) && before !== source && !moved.explains(name, before, source))
      edits.push("other");
  }
  const added = new Set(now.support);
  const take = (fits: (it: Statement) => boolean): Statement | undefined => {
    for (const one of added) if (fits(one.statement) && added.delete(one)) return one.statement;
    return undefined;
  };
  for (const { statement } of old.support) {
    const match =
      take((it) => keyOf(it) === keyOf(statement)) ??
      take((it) => editOf(statement, it, false) !== "other");
    edits.push(match ? editOf(statement, match, false) : "other");
  }
  if (patches(now, [...added])) edits.push("other");
  for (const { statement, suites } of added) {
    if (suites && !kept.some((test) => test.suites.startsWith(suites))) continue;
    if (isLiteral(allWords(statement))) continue;
    const name = targetOf(statement);
    const runsUnasked = /autouse|\b(before|setUp|setup_|pytest(mark|_\w+))/.test(
      `${name} ${allWords(statement).join(" ")}`,
    );
    const isForRunner =
      /^__\w+__$/.test(`${name}`) || (LOADS_ITSELF.test(now.path) && statement.words[0] === name);
    const isNew = name && statement.words[1] !== "." && !old.names.has(name);
    const mayHide = newlyUsed.has(`${name}`) && maySwallow(statement);
    if (runsUnasked || isForRunner || mayHide) edits.push("other");
    else if (!isNew) edits.push(mayInterfere(statement, old.names) ? "other" : "inputs");
  }
  return worst(edits);
}

function selects(test: WrittenTest): boolean {
  return AFFECTS_OTHERS.test(whole(test).flatMap(allWords).join(" "));
}

function affectsOthers(now: TestFile, paired: ReadonlySet<WrittenTest | undefined>): boolean {
  const titles = now.tests.map(({ suites, name }) => `${suites}${name}`);
  return now.tests.some((test, at) => {
    if (paired.has(test)) return false;
    // In Python a second function of one name takes the place of the first.
    const shadows = now.path.endsWith(".py") && titles.indexOf(`${titles[at]}`) < at;
    return shadows || selects(test);
  });
}

/** A script that only asserts is one test. */
function withScriptAsTest(file: TestFile): TestFile {
  const children = file.support.map(({ statement }) => statement);
  if (file.tests.length > 0 || assertionsIn(children) === 0) return file;
  const body = { words: [], values: [], children, line: 1, lastLine: Number.POSITIVE_INFINITY };
  const test = { path: file.path, name: posix.basename(file.path), suites: "", body, around: [] };
  return { ...file, tests: [test], support: [] };
}

/** `runs` tells whether a runner is known to have run a file at the turn's end. */
export async function testChangesOf(
  changes: readonly FileChange[],
  runs: (path: string) => Promise<boolean>,
  moved = new MovedCode(changes),
): Promise<TestChange[]> {
  const files = changes
    .filter(({ old, now }) => old?.tests !== undefined || now?.tests !== undefined)
    .filter(({ old, now, isTest }) => isTest || old?.tests !== now?.tests)
    .map(({ path, old, now }) => {
      const read = (text: string | undefined): TestFile | undefined =>
        text === undefined || SNAPSHOT.test(path) ? undefined : readTestFile(path, text);
      const [before, after] = [read(old?.tests), read(now?.tests)];
      const isOpaque = [old, now].some((it) => it?.isOpaque);
      return {
        path,
        old: before && withScriptAsTest(before),
        now: after && withScriptAsTest(after),
        isNew: !old,
        isOpaque,
        reachesOthers: LOADS_ITSELF.test(path) || (after !== undefined && patches(after)),
      };
    });
  const all = pairUp(
    files.flatMap(({ old }) => old?.tests ?? []),
    files.flatMap(({ now }) => now?.tests ?? []),
  );
  const paired = new Set(all.map(({ now }) => now));
  const newlyUsed = new Set(all.flatMap(newWordsOf));
  const result: TestChange[] = [];
  for (const { path, old, now, isNew, isOpaque, reachesOthers } of files) {
    const pairs = all.filter((it) => it.old.path === path);
    const kept = pairs.flatMap((it) => it.now ?? []);
    const homes = new Set([...kept.map((it) => it.path), ...(now ? [path] : [])]);
    const edits: Edit[] = [];
    if (SNAPSHOT.test(path)) edits.push(isNew ? "none" : "values");
    else if (!old) edits.push(reachesOthers ? "other" : "none");
    else if (isOpaque || homes.size === 0) edits.push("other");
    for (const home of old ? homes : []) {
      const file = files.find((it) => it.path === home)?.now;
      const isLost = home !== path && !(await runs(home));
      edits.push(
        old && file && !isLost ? supportEditOf(old, file, kept, moved, newlyUsed) : "other",
      );
    }
    if (now && affectsOthers(now, paired)) edits.push("other");
    const supportEdit = worst(edits);
    const edit = worst([supportEdit, ...pairs.map((it) => it.edit)]);
    const spreads = (reachesOthers && supportEdit !== "none") || now?.tests.some(selects) === true;
    result.push({ path, old, now, pairs, supportEdit, spreads, edit });
  }
  return result;
}
