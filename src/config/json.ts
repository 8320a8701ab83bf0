import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { GateError } from "../errors.js";

/** Parses JSON as people save it, with comments and trailing commas. `file` names it in errors. */
export function parseJson(text: string, file: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const lines = text.slice(0, first.offset).split("\n");
  const place = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new GateError(
    "config",
    text.includes("\0")
      ? `${file} is not UTF-8 text (it looks like UTF-16).`
      : `${place} is not valid JSON: ${problem.toLowerCase()}.`,
    `Correct ${file}, then run: npx verify plan`,
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
