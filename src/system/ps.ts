import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Platform } from "./platform.js";
import type { ProcessInfo } from "./process.js";

/** One column of `ps` for every process, by pid. Empty if `ps` cannot tell it. */
async function psColumn(flags: string, column: string): Promise<Map<number, string>> {
  const { stdout } = await promisify(execFile)("ps", [flags, "-o", "pid=", "-o", `${column}=`], {
    maxBuffer: 2 ** 27,
  }).catch(() => ({ stdout: "" }));
  const rows = [...stdout.matchAll(/^\s*(\d+) +(.*)$/gm)];
  return new Map(rows.map(([, pid, value = ""]) => [Number(pid), value]));
}

/** Each command line, followed by the environment where the system shows it. */
export function psEnvironments(platform: Platform): Promise<Map<number, string>> {
  return psColumn(platform === "darwin" ? "-AEww" : "-Aeww", "command");
}

/** The table on macOS and the BSDs: ps-list, and from `ps` the two columns that it lacks. */
export async function psTable(): Promise<ProcessInfo[] | undefined> {
  const [rows, groups, states] = await Promise.all([
    import("ps-list").then((module) => module.default()).catch(() => undefined),
    psColumn("-A", "pgid"),
    psColumn("-A", "stat"),
  ]);
  // A list without us is a failure of `ps`, and must not say that a check's processes are gone.
  if (!groups.has(process.pid) || !rows?.some(({ pid }) => pid === process.pid)) return undefined;
  return rows
    .filter(({ pid }) => groups.has(pid) && !states.get(pid)?.startsWith("Z"))
    .map((row) => ({
      pid: row.pid,
      ppid: row.ppid,
      group: Number(groups.get(row.pid)),
      session: undefined,
      stopped: states.get(row.pid)?.startsWith("T") === true,
      runnable: () => states.get(row.pid)?.startsWith("R") === true,
      started: row.startTime?.getTime() ?? 0,
      argv: () => (row.cmd ?? row.name).split(" "),
      cpu: { share: (row.cpu ?? 0) / 100 },
    }));
}
