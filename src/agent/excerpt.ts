import { stripVTControlCharacters } from "node:util";
import { Tail } from "../tail.js";

const TELLING = /\b(errors?|fail(ed|ures?|ing|s)?|panicked|traceback)\b|Error\b|not ok \d/i;
const LONGEST_LINE = 400;

export interface Excerpt {
  text: string;
  /** How much of the output it leaves out. */
  cutBytes: number;
}

/** Cuts text to a number of UTF-8 bytes. */
export function clip(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return `${Buffer.from(text).toString("utf8", 0, Math.max(0, bytes - 6))}…`;
}

function linesOf(text: string): string[] {
  const lines = stripVTControlCharacters(text).trimEnd().split("\n");
  // A terminal shows only what follows a carriage return.
  return lines.map((line) =>
    (line.trimEnd().split("\r").at(-1) ?? "").replace(/[^\P{Cc}\t]/gu, ""),
  );
}

function fitting(lines: readonly string[], bytes: number): string[] {
  let left = bytes;
  const end = lines.findIndex((line) => {
    left -= Buffer.byteLength(line) + 1;
    return left < 0;
  });
  return lines.slice(0, end < 0 ? undefined : end);
}

/** Keeps, of a check's output of any size, where trouble first shows and how it ends. */
export class Capture {
  readonly #tail = new Tail();
  #firstTrouble: string | undefined;
  #total = 0;

  add(chunk: Uint8Array): void {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    this.#tail.push(bytes);
    this.#total += bytes.length;
    if (this.#firstTrouble === undefined && TELLING.test(bytes.toString("latin1"))) {
      this.#firstTrouble = bytes.toString();
    }
  }

  /** `evidence` is the line that the diagnosis rests on. */
  excerpt(bytes: number, evidence: string | undefined): Excerpt {
    const { kept, cutBytes } = this.#tail.read();
    const tail = kept.toString();
    const whole = linesOf(tail).join("\n");
    const complete = cutBytes === 0;
    if (complete && Buffer.byteLength(whole) <= bytes) return { text: whole, cutBytes: 0 };

    const short = (text: string): string[] => linesOf(text).map((line) => clip(line, LONGEST_LINE));
    const end = short(tail);
    const clue = evidence?.slice(0, 80);
    const named = clue && TELLING.test(clue) ? end.findIndex((line) => line.includes(clue)) : -1;
    const source = named >= 0 || complete ? end : short(this.#firstTrouble ?? tail);
    const at = named >= 0 ? named : source.findIndex((line) => TELLING.test(line));
    const from = Math.max(0, at - 3);
    const first = fitting(source.slice(from), bytes * 0.6);
    const rest = source === end ? end.slice(from + first.length) : end;
    const last = fitting(rest.toReversed(), bytes * 0.4 - 20).reverse();
    const text = [...first, "[…]", ...last].join("\n");
    return { text, cutBytes: Math.max(1, this.#total - Buffer.byteLength(text)) };
  }
}
