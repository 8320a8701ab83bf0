import { readdirSync, readFileSync } from "node:fs";
import type { ProcessInfo } from "./process.js";

/** The kernel reports times in hundredths of a second, whatever its own tick. */
const TICK_MS = 10;

/** Empty when the process is gone, or is not ours to read. */
function read(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** Undefined for a process that is gone or a zombie. */
export function readProcess(pid: number): ProcessInfo | undefined {
  const stat = read(pid, "stat");
  // The name before these fields may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const number = (at: number): number => Number(fields[at]);
  const [state = ""] = fields;
  // A process whose first thread has ended looks like a zombie while its other threads run.
  if (state === "" || (/[ZX]/.test(state) && number(17) <= 1)) return undefined;
  let argv: string[] | undefined;
  return {
    pid,
    ppid: number(1),
    group: number(2),
    session: number(3),
    state: state === "R" ? "running" : state === "T" ? "stopped" : "asleep",
    started: number(19),
    argv: () => {
      argv ??= read(pid, "cmdline").split("\0").filter(Boolean);
      return argv;
    },
    cpu: { totalMs: (number(11) + number(12) + number(13) + number(14)) * TICK_MS },
  };
}

/** Undefined unless /proc is there and is that of our own pid namespace. */
export function readTable(): ProcessInfo[] | undefined {
  if (!read("self", "stat").startsWith(`${process.pid} `)) return undefined;
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => readProcess(Number(pid)) ?? []);
}

export function readEnvironment(pid: number): string {
  return read(pid, "environ");
}
