import { closeSync, existsSync } from "node:fs";
import { execa } from "execa";
import treeKill from "tree-kill";
import { isWindows } from "../system/index.js";
import { after } from "./clock.js";
import { Family, type Lineage, MARK } from "./family.js";
import { liveFamilies } from "./live.js";
import { openPipe, pump, type Sink } from "./pipe.js";

export interface Command {
  /** A shell command. It gets no standard input. */
  line: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  timeoutMs?: number | undefined;
  onOutput: Sink;
  /** For a question to a tool, which must leave no trace on disk: Node's own pipes will do. */
  probe?: boolean;
}

export type Exit =
  | { kind: "exited"; code: number }
  | { kind: "signalled"; signal: string }
  | { kind: "unstarted"; problem: string }
  | { kind: "timeout" }
  | { kind: "aborted" };

/** What the supervisor lends to one command. */
export interface Custody {
  lineage: Omit<Lineage, "groups">;
  /** Puts a group under the watchdog. Returns a function that takes it out again. */
  guard(group: number): () => void;
}

export async function runCommand(command: Command, custody: Custody): Promise<Exit> {
  const { line, cwd, signal, timeoutMs, onOutput } = command;
  if (!existsSync(cwd)) return { kind: "unstarted", problem: `the folder ${cwd} does not exist` };
  const { lineage } = custody;
  const pipe = isWindows || command.probe ? undefined : await openPipe(lineage.mark);
  if (signal.aborted) {
    pipe?.reader.destroy();
    if (pipe) closeSync(pipe.writer);
    return { kind: "aborted" };
  }
  // The marks of outer gates stay, so that each of them finds these processes too.
  const marks = [process.env[MARK], lineage.mark].filter(Boolean).join(" ");
  // execa takes any descriptor, though its types list only the first few.
  const output = (pipe?.writer ?? "pipe") as "pipe";
  const child = execa(line, {
    shell: true,
    cwd,
    env: { ...command.env, [MARK]: marks },
    extendEnv: false,
    detached: !isWindows,
    stdio: ["ignore", output, output],
    buffer: false,
    reject: false,
  });
  if (pipe) closeSync(pipe.writer);
  const { pid } = child;
  if (pid === undefined) {
    pipe?.reader.destroy();
    return { kind: "unstarted", problem: (await child).originalMessage ?? "the shell failed" };
  }
  const release = custody.guard(pid);
  const family = new Family({ ...lineage, groups: [pid] });
  liveFamilies.add(family);
  const streams = pipe ? [pipe.reader] : [child.stdout, child.stderr];
  const drains = streams.map((stream) => pump(stream, onOutput));

  const cleanups: (() => void)[] = [];
  const exit = await new Promise<Exit>((resolve) => {
    // Not execa's promise, which also waits for any grandchild that holds the pipe.
    child.on("exit", (code, name) =>
      resolve(code === null ? { kind: "signalled", signal: `${name}` } : { kind: "exited", code }),
    );
    const abort = (): void => resolve({ kind: "aborted" });
    signal.addEventListener("abort", abort);
    cleanups.push(() => signal.removeEventListener("abort", abort));
    if (timeoutMs) cleanups.push(after(timeoutMs, () => resolve({ kind: "timeout" })));
  });
  for (const cleanup of cleanups) cleanup();

  if (!isWindows) await family.end();
  // Once the shell has exited, its pid may be a stranger's.
  else if (child.exitCode === null) await new Promise((done) => treeKill(pid, "SIGKILL", done));
  liveFamilies.delete(family);
  release();
  await Promise.all(drains.map((drain) => drain()));
  return exit;
}
