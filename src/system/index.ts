// The seam between the gate and the operating system's processes.
import { readEnvironment, readTable } from "./linux.js";
import type { ProcessInfo } from "./process.js";

export const isWindows = process.platform === "win32";

/** Every live process. Undefined where there is no list with command lines, as on Windows. */
export async function processTable(): Promise<ProcessInfo[] | undefined> {
  if (process.platform === "linux") return readTable();
  return isWindows ? undefined : (await import("./ps.js")).psTable();
}

/** Those of the processes that have `text` somewhere in their environment. */
export async function carrying(rows: readonly ProcessInfo[], text: string): Promise<ProcessInfo[]> {
  if (process.platform === "linux") {
    return rows.filter(({ pid }) => readEnvironment(pid).includes(text));
  }
  const lines = await (await import("./ps.js")).psColumn("-AEww", "command");
  return rows.filter(({ pid }) => lines.get(pid)?.includes(text));
}

/** Signals a process, or a group by its negative id. False if there is none that we may signal. */
export function send(target: number, signal: NodeJS.Signals | 0): boolean {
  // Zero is our own group, and minus one is everybody.
  if (!(Math.abs(target) > 1)) return false;
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
