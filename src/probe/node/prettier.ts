// Prettier has no report but its log. Inside its process, each write is one whole message.
import { existsSync } from "node:fs";
import type { FaultEntry } from "../entry.js";
import { plain } from "./failure.js";
import { wrap } from "./patch.js";
import { Report, withdraw } from "./report.js";

const ERROR = /^\[error\] (.+?): (\w*Error: .*?)(?: \((\d+):(\d+)\))?$/m;

function unformatted(file: string | undefined): FaultEntry | undefined {
  if (!file || !existsSync(file)) return undefined;
  return { kind: "fault", name: "prettier", file, message: "not formatted" };
}

function logged(text: string): FaultEntry | undefined {
  if (!text.startsWith("[error] ")) return unformatted(/^\[warn\] (.+)\n$/.exec(text)?.[1]);
  const [, file, message, line, column] = ERROR.exec(text) ?? [];
  if (!file || !message || !existsSync(file))
    return { kind: "fault", name: "prettier", message: text.replace(/^\[error\] /gm, "").trim() };
  const place = line && { line: Number(line), column: Number(column) };
  return { kind: "fault", name: "prettier", file, message, ...place };
}

export function probePrettier(): void {
  withdraw();
  const report = new Report("prettier");
  const read = (stream: unknown, faultIn: (text: string) => FaultEntry | undefined): void =>
    wrap(stream, "write", (write, args) => {
      report.guard(() => {
        const fault = faultIn(plain(args[0]));
        if (fault) report.add(fault);
      });
      return write(...args);
    });
  read(process.stderr, logged);
  if (process.argv.some((arg) => /^(-l|--list-different)$/.test(arg)))
    read(process.stdout, (text) => unformatted(/^(.+)\n$/.exec(text)?.[1]));
  // It does not get here if it crashes.
  process.once("beforeExit", () => report.finish());
}
