// Many runners load all test files into one process, where a new one can change what the others do.
import { targetOf } from "./edits.js";
import { allWords, type Statement } from "./statements.js";
import type { TestFile } from "./test-file.js";

const CODE = /\.([cm]?[jt]sx?|py|rb)$/;
const OWN_MEMBER = /^(exports|module|this|self|process \. env|os \. environ)\b/;
const REPLACES = /\b(\w*mock\w*|spyOn|stub\w*|\w*patch|setattr|defineProperty|assign)\b/i;
/** Mocha runs a hook outside any suite for the tests of every file. */
const TOUCHES_TEST = /\bcurrentTest\b|\bthis \. (skip|test)\b/;

const within = (statement: Statement): Statement[] => [
  statement,
  ...statement.children.flatMap(within),
];
const setsMember = (it: Statement): boolean =>
  Boolean(targetOf(it)) && /^[.[]$/.test(`${it.words[1]}`);

/** Whether it replaces, outside its own tests and suites, something that it did not make. */
export function patches({ path, support, tests }: TestFile, among = support): boolean {
  if (!CODE.test(path)) return false;
  const topOf = (all: typeof support): Statement[] =>
    all.flatMap(({ statement, suites }) => (suites ? [] : statement));
  const declared = new Set(
    topOf(support)
      .flatMap(within)
      .map((it) => !setsMember(it) && targetOf(it)),
  );
  const isForeign = (it: Statement): boolean =>
    setsMember(it) && !declared.has(targetOf(it)) && !OWN_MEMBER.test(it.words.join(" "));
  const isForOthers = (code: string): boolean =>
    TOUCHES_TEST.test(code) || (tests.length === 0 && REPLACES.test(code));
  return topOf(among)
    .filter((it) => setsMember(it) || !targetOf(it))
    .some((it) => within(it).some(isForeign) || isForOthers(allWords(it).join(" ")));
}
