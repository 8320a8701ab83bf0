import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Expectation } from "../config/schema.js";

/** A match can span this much output, at least. */
const WINDOW_BYTES = 64 * 1024;

/** Tests an `expect` against output of any size, in constant memory. */
export class Expecter {
  readonly #expectation: Expectation;
  /** Undefined once it has matched, or if there is none. */
  #pattern: RegExp | undefined;
  #window: Buffer[] = [];
  #size = 0;

  constructor(expectation: Expectation = {}) {
    this.#expectation = expectation;
    this.#pattern = expectation.output ? new RegExp(expectation.output, "m") : undefined;
  }

  add(chunk: Buffer): void {
    if (!this.#pattern) return;
    this.#window.push(chunk);
    this.#size += chunk.length;
    if (this.#size < 4 * WINDOW_BYTES) return;
    // Cut at line ends where there are any, so that ^ and $ match only where the output has them.
    const bytes = Buffer.concat(this.#window);
    const end = bytes.lastIndexOf("\n");
    this.#test(bytes.subarray(0, end > 2 * WINDOW_BYTES ? end : undefined));
    const start = bytes.lastIndexOf("\n", -WINDOW_BYTES) + 1;
    const kept = bytes.subarray(start > WINDOW_BYTES ? start : -WINDOW_BYTES);
    this.#window = [kept];
    this.#size = kept.length;
  }

  /** After the last output: what was expected and is not so. Files are relative to `dir`. */
  unmet(dir: string): string | undefined {
    this.#test(Buffer.concat(this.#window));
    if (this.#pattern) return `its output does not match /${this.#expectation.output}/`;
    const lacking = this.#expectation.files?.find((file) => !existsSync(resolve(dir, file)));
    return lacking && `the expected file ${lacking} does not exist`;
  }

  #test(bytes: Buffer): void {
    if (this.#pattern?.test(stripVTControlCharacters(bytes.toString()))) this.#pattern = undefined;
  }
}
