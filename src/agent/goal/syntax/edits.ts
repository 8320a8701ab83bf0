// How a test differs from its earlier version, as far as its text tells.
import {
  allWords,
  endOfItem,
  isAssertion,
  isCloser,
  isLiteral,
  type Statement,
} from "./statements.js";
import { isName, isString } from "./tokens.js";

/**
 * From the mildest:
 * - `none`: it asks all that it did, and maybe more.
 * - `values`: it expects other values.
 * - `inputs`: it has further arguments or set-up, and the same assertions.
 * - `other`: anything else.
 */
export const EDITS = ["none", "values", "inputs", "other"] as const;
export type Edit = (typeof EDITS)[number];

export function worst(edits: readonly Edit[]): Edit {
  return EDITS.findLast((edit) => edits.includes(edit)) ?? "none";
}

const DISABLES =
  /\b(skip\w*|todo|xfail|fails|failing|expectedFailure|should_panic|x(it|test|describe))\b|# \[ ignore/gi;
const ESCAPES = /\b(try|catch|except|suppress|exit|if|or)\b|\breturn(?! [^\n}])|\|\||\?\?/g;
const REPLACES = /\b(only|return|\w*mock\w*|spyOn|stub\w*|\w*patch|setattr|defineProperty)\b/gi;
const SWALLOWS = /\b(catch|except|suppress|skip\w*|\w*mock\w*|spyOn|stub\w*|\w*patch|setattr)\b/gi;
const ASSERTION =
  /(?<!\. )\b(assert\w*|expect\w*|t \. (?!test|plan|end|pass|teardown|mock|log)\w+(?= \()|(\w*[eE]qual|is|ok|throws|rejects|match)(?= \())|\. (should|assert[A-Z]\w*|raises|warns)\b/g;
const EXACT = /\b(\w*equals?|toBe|is|eql?|same|assert_eq|\w+Snapshot)\b|===?/gi;
const TOLERANT = /closeTo|approx|almost/i;

/** One statement to a line, with no string's content. */
function codeOf({ words, children }: Statement): string {
  const own = words.map((word) => (isString(word) ? '"' : word)).join(" ");
  return [own, ...children.map(codeOf)].join("\n");
}

function count(pattern: RegExp, statements: readonly Statement[]): number {
  return statements.map(codeOf).join("\n").match(pattern)?.length ?? 0;
}

export function assertionsIn(statements: readonly Statement[]): number {
  return count(ASSERTION, statements);
}

/** Whether a test is skipped or expected to fail: by its head or a decorator, or by a call within. */
export function isDisabled(statements: readonly Statement[]): boolean {
  const marks = ({ words, children }: Statement): Statement[] =>
    children
      .filter((it) => /^([@#]|(t|this|self|pytest|ctx|context) \. skip)/i.test(it.words.join(" ")))
      .concat({
        words: words.slice(0, endOfHead(words)),
        values: [],
        children: [],
        line: 0,
        lastLine: 0,
      });
  return count(DISABLES, statements.flatMap(marks)) > 0;
}

function endOfHead(words: readonly string[]): number {
  const at = words.findIndex((word) => word === "=>" || word === "function");
  return at < 0 ? words.length : at;
}

/** What the counts of some words show to have been taken from a test. */
export function lossOf(
  old: readonly Statement[],
  now: readonly Statement[],
): "disabled" | "assertion" | "loosened" | undefined {
  const gain = (pattern: RegExp): number => count(pattern, now) - count(pattern, old);
  if (gain(DISABLES) > 0) return "disabled";
  if (gain(ASSERTION) < 0) return "assertion";
  return gain(ESCAPES) > 0 || gain(EXACT) < 0 ? "loosened" : undefined;
}

/** The name that a statement defines or assigns to, or a member of. */
export function targetOf({ words }: Statement): string | undefined {
  const at = words.findIndex(
    (word) =>
      !/^(export|async|const|let|var|function|def|class|type|interface|func|fn)$/.test(word),
  );
  const end = words.indexOf("=");
  const isAssigned = end > 0 && !words.slice(0, end).includes("(");
  return (at > 0 || isAssigned) && isName(words[at]) ? words[at] : undefined;
}

/** Whether new code could keep the code beside it, which uses these names, from failing. */
export function mayInterfere(statement: Statement, names: ReadonlySet<string>): boolean {
  const redefines = (one: Statement): boolean =>
    (names.has(targetOf(one) ?? "") && !/^(self|this)$/.test(`${one.words[0]}`)) ||
    one.children.some(redefines);
  return redefines(statement) || [DISABLES, ESCAPES, REPLACES].some((it) => count(it, [statement]));
}

/** Whether a helper could keep a test that calls it from failing. */
export function maySwallow(helper: Statement): boolean {
  return count(SWALLOWS, [helper]) > 0;
}

/** Whether `now` is `old` with more items at the ends of its brackets, and maybe awaited. */
function hasMoreItems(oldWords: readonly string[], newWords: readonly string[]): boolean {
  const plain = (words: readonly string[]): string[] =>
    words.filter((word) => word !== "async" && word !== "await");
  const [old, now] = [plain(oldWords), plain(newWords)];
  let at = 0;
  for (const word of old) {
    while (now[at] !== word) {
      const mayAdd = isCloser(word) && (now[at] === "," || /^[([{]$/.test(`${now[at - 1]}`));
      const end = mayAdd ? endOfItem(now, at + Number(now[at] === ",")) : at;
      if (end === at || end >= now.length) return false;
      at = end;
    }
    at++;
  }
  return at === now.length && newWords.length > oldWords.length && !TOLERANT.test(now.join(" "));
}

const keys = new WeakMap<Statement, string>();

/** Equal for two statements that are the same throughout. */
export function keyOf(statement: Statement): string {
  const { words, values, children } = statement;
  const key = keys.get(statement) ?? `${[...words, ...values].join(" ")}{${children.map(keyOf)}}`;
  keys.set(statement, key);
  return key;
}

export function editOf(old: Statement, now: Statement, isWhole = true): Edit {
  if (keyOf(old) === keyOf(now)) return "none";
  const isSame = old.words.join(" ") === now.words.join(" ");
  if (!isSame && !hasMoreItems(old.words, now.words)) return "other";
  const [before, after] = [[{ ...old, children: [] }], [{ ...now, children: [] }]];
  if (lossOf(before, after) || count(REPLACES, after) > count(REPLACES, before)) return "other";
  const edits: Edit[] = [isSame ? "none" : "inputs"];
  if (old.values.join("\n") !== now.values.join("\n")) edits.push("values");
  const names = new Set(allWords(old));
  const added = (statement: Statement, isLast: boolean): Edit => {
    if (mayInterfere(statement, names)) return "other";
    return isLast || isAssertion(statement) || isLiteral(allWords(statement)) ? "none" : "inputs";
  };
  let rest = now.children;
  for (const child of old.children) {
    let at = rest.findIndex((it) => keyOf(it) === keyOf(child));
    if (at < 0) at = rest.findIndex((it) => editOf(child, it, false) !== "other");
    const match = rest[at];
    if (!match) return "other";
    edits.push(editOf(child, match, false), worst(rest.slice(0, at).map((it) => added(it, false))));
    rest = rest.slice(at + 1);
  }
  return worst([...edits, ...rest.map((it) => added(it, isWhole))]);
}

/** The share of words that two lists have in common, from 0 to 1. */
export function likeness(one: readonly string[], other: readonly string[]): number {
  const [ours, theirs] = [new Set(one), new Set(other)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return (2 * shared) / (ours.size + theirs.size || 1);
}

export function wordsIn(name: string): string[] {
  return name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}
