import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failureIn, hangIn, swallowedError } from "../../../src/output/diagnose/log.js";
import { ErrorScanner } from "../../../src/output/diagnose/scanner.js";
import { tempDir } from "../../rig/repo.js";

function logOf(text) {
  const path = join(tempDir(), "log");
  writeFileSync(path, text);
  return path;
}

const TRACEBACK = `Traceback (most recent call last):
  File "a.py", line 1, in <module>
    import absent
ModuleNotFoundError: No module named 'absent'
`;

test.each([
  "Error handling example",
  "=== Error handling: a tour ===",
  "This example shows how to handle an error, such as a TypeError.",
  "0 errors, 0 warnings",
  "error: null",
  "Errors: 0",
  "Running on Node.js v20.1.0",
  "this is not a function",
  "Mean Squared Error: 12",
  "epoch 3 error: 0.021",
  "  --on-error <mode>  Error: what to do about one",
  "levels: debug, info, warn, error",
  "Tests failed: 0",
  "Fetched 401 rows in 500 ms",
  "HTTP 200 OK",
  "HTTP 401 means that a request lacks credentials.",
  "Tip: set APP_API_KEY to use a real model",
  "APP_API_KEY is not required",
  "APP_API_KEY is not set, using the local model",
])("no wolf is cried over: %s", (line) => {
  expect(swallowedError(logOf(`start\n${line}\ndone\n`))).toBeUndefined();
});

test.each([
  "Cannot read properties of null (reading 'x')",
  "Oops: client.chat is not a function",
  "'NoneType' object has no attribute 'x'",
  "No module named 'absent'",
  "a.sh: line 1: [: x: integer expression expected",
  "a.sh: line 3: KEY: unbound variable",
  "Node.js v20.1.0",
  "Error:",
])("an error without its name is found: %s", (text) => {
  expect(swallowedError(logOf(`start\n${text}\ndone\n`))?.evidence).toEqual({ line: 2, text });
});

test("an expectation excuses the error that it spells out, and no other", () => {
  const shown = "Caught: RangeError: too big\n";
  expect(swallowedError(logOf(shown), ["RangeError: too big"])).toBeUndefined();
  for (const loose of [".+", "Caught: .+", "\\w+"]) {
    expect(swallowedError(logOf(shown), [loose])?.evidence.line, loose).toBe(1);
  }
  expect(swallowedError(logOf(shown + TRACEBACK), ["too big"])?.evidence.line).toBe(5);
});

test("an error is found wherever it lies across the reader's chunks", () => {
  for (let lines = 32_700; lines <= 32_770; lines += 14) {
    const log = logOf(`${"x\n".repeat(lines)}${TRACEBACK}${"y\n".repeat(150_000)}`);
    const finding = { cause: "dependency", evidence: { line: lines + 4 } };
    expect(swallowedError(log)).toMatchObject(finding);
    expect(failureIn(log)).toMatchObject(finding);
  }
});

test("an error is found once and whole, wherever a block ends", () => {
  for (let before = 9340; before <= 9365; before++) {
    const output = `${"filler\n".repeat(before)}${TRACEBACK}${"filler\n".repeat(20)}`;
    const scanner = new ErrorScanner();
    const chunks = output.match(/.{1,40}/gs).map((text) => Buffer.from(text));
    const found = [...chunks.flatMap((chunk) => scanner.push(chunk)), ...scanner.end()];
    expect(
      found.map(({ error, log }) => [
        log.numbers[error.first],
        log.lines.slice(error.first - 5, error.end + 4).join("\n"),
      ]),
    ).toEqual([[before + 1, `${"filler\n".repeat(5)}${TRACEBACK}${"filler\n".repeat(3)}filler`]]);
  }
});

test("colours, CRLF, a BOM, bytes and an endless line change nothing", () => {
  const error = "\x1b[31mTypeError: bad\x1b[0m";
  const found = (line) => ({ cause: "product", evidence: { line, text: "TypeError: bad" } });
  expect(swallowedError(logOf(`\uFEFF${error}\r\n`))).toEqual(found(1));
  expect(swallowedError(logOf(`a\r\n\r\n10%\r20%\r${error}`))).toEqual(found(3));
  const junk = Buffer.concat([Buffer.alloc(2 ** 20, 0xff), Buffer.from(`\n${error}\n`)]);
  expect(swallowedError(logOf(junk))).toEqual(found(2));
});

test("a hang is classed by the last thing said, and an empty log by nothing", () => {
  const evidence = { line: 5, text: "waiting" };
  expect(hangIn(logOf(`${TRACEBACK}waiting\n`))).toEqual({ cause: "unresolved", evidence });
  expect(hangIn(logOf("Error: connect ECONNREFUSED 127.0.0.1:1\n")).cause).toBe("platform");
  for (const read of [hangIn, failureIn]) {
    expect(read(logOf(""))).toEqual({ cause: "unresolved", evidence: null });
  }
});

test("TypeScript that Node cannot run by itself lacks a dependency", () => {
  const line = "SyntaxError [ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX]: TypeScript enum is not supported";
  expect(failureIn(logOf(`${line}\n`)).cause).toBe("dependency");
});

test("a program that ends in its help is shown by the usage line", () => {
  const log = logOf("Usage: pm [command]\n\nCommands:\n  help\n");
  expect(failureIn(log).evidence).toEqual({ line: 1, text: "Usage: pm [command]" });
});
