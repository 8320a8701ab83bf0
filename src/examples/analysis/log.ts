// What one example's log shows.
import { diagnose } from "../../diagnose/cause.js";
import { asEvidence } from "../../diagnose/lines.js";
import { lastRemark, printedErrors } from "../../diagnose/printed.js";
import { SIGN_WORD } from "../../diagnose/signs.js";
import type { Cause } from "../../verdict.js";
import { isMeant } from "./intent.js";
import { type Numbered, numbered, type Passage, passagesOf } from "./passages.js";
import type { Evidence } from "./types.js";

const HELP_LINES = 60;

export interface Finding {
  cause: Cause;
  /** Null for an empty log. */
  evidence: Evidence | null;
}

function quoted({ lines, numbers }: Numbered, at: number): Evidence | null {
  const [text, line] = [lines[at], numbers[at]];
  if (text === undefined || line === undefined) return null;
  // A copy, since a slice would keep its whole passage in memory.
  return { line, text: Buffer.from(asEvidence(text)).toString() };
}

/** Classes the lines from `first` to `end`. Where they show no cause, the one at `fallback` is quoted. */
function classify(log: Numbered, first: number, end: number, fallback: number): Finding {
  const lines = log.lines.slice(first, end);
  const { cause, evidence } = diagnose(lines.join("\n"));
  const at = lines.findLastIndex((line) => asEvidence(line) === evidence);
  return { cause, evidence: quoted(log, cause === "unresolved" ? fallback : first + at) };
}

function tailOf(path: string): Numbered {
  let last: Passage[] = [];
  for (const passage of passagesOf(path)) last = [...last.slice(-2), passage];
  return numbered(last);
}

/** The first error that the log shows and that no `expect.output` among `meant` asks for. */
export function swallowedError(path: string, meant: string[] = []): Finding | undefined {
  // A passage is searched between its neighbours, since an error may lie across their borders.
  const search = (before: Passage[], passage: Passage, after: Passage[]): Finding | undefined => {
    if (!SIGN_WORD.test(passage.text)) return undefined;
    const log = numbered([...before, passage, ...after]);
    const next = after[0]?.firstLine ?? Number.POSITIVE_INFINITY;
    for (const error of printedErrors(log.lines)) {
      if ((log.numbers[error.named] ?? 0) < passage.firstLine) continue;
      if ((log.numbers[error.first] ?? 0) > next) break;
      if (meant.some((expected) => isMeant(error, log.lines, expected))) continue;
      return classify(log, error.first, error.end, error.named);
    }
    return undefined;
  };
  let before: Passage[] = [];
  let current: Passage | undefined;
  for (const passage of passagesOf(path)) {
    const finding = current && search(before, current, [passage]);
    if (finding) return finding;
    before = current ? [current] : [];
    current = passage;
  }
  return current && search(before, current, []);
}

/** Why an example failed. The end of its log tells, or else the first error in all of it. */
export function failureIn(path: string): Finding {
  const tail = tailOf(path);
  const end = tail.lines.length;
  // The last line of a help text tells less than its first.
  const usage = tail.lines.findLastIndex((line) => /^\s*usage: /i.test(line));
  const finding = classify(tail, 0, end, usage >= 0 && end - usage < HELP_LINES ? usage : end - 1);
  return finding.cause === "unresolved" ? (swallowedError(path) ?? finding) : finding;
}

/** Where an example hung. An error from which it had moved on would only mislead. */
export function hangIn(path: string): Finding {
  const tail = tailOf(path);
  const end = tail.lines.length;
  return classify(tail, end - lastRemark(tail.lines).length, end, end - 1);
}
