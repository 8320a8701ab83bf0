import { type ChildProcess, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { MARK } from "./family.js";

/**
 * The last word of a watchdog's command line. Other gates read it from the process list to learn
 * that this gate waits or runs, so no file is needed, and the sign cannot outlive the gate.
 */
export const WAITING = "verify-gate:waiting";
export const RUNNING = "verify-gate:running";
/** A watchdog of work that is too light to make others wait. */
export const LIGHT = "verify-gate:light";

export type Sign = typeof WAITING | typeof RUNNING | typeof LIGHT;

const START = 'eval "$REAP_SCRIPT"';

// Each line from the gate lists the live groups. The pipe closes however the gate dies.
const SCRIPT = `
groups=
while read -r line; do
  case $line in
    done) exit 0 ;;
    run) exec /bin/sh -c '${START}' ${RUNNING} ;;
    *) groups=$line ;;
  esac
done
"$REAP_NODE" "$REAP_PROGRAM" $groups || for group in $groups; do kill -s KILL -- "-$group"; done
`;

/** A shell in a session of its own that ends the gate's commands if the gate is killed. */
export class Watchdog {
  readonly #shell: ChildProcess;
  readonly #gone: Promise<unknown>;

  constructor(sign: Sign, mark: string, spare: readonly string[]) {
    this.#shell = spawn("/bin/sh", ["-c", START, sign], {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: {
        PATH: process.env.PATH,
        [MARK]: process.env[MARK],
        REAP_SCRIPT: SCRIPT,
        REAP_NODE: process.execPath,
        REAP_PROGRAM: fileURLToPath(new URL("./reaper.js", import.meta.url)),
        REAP_MARK: mark,
        REAP_SPARE: JSON.stringify(spare),
      },
    });
    this.#gone = new Promise((resolve) => this.#shell.on("exit", resolve).on("error", resolve));
    // Without its watchdog the gate still ends its commands in every way but its own SIGKILL.
    this.#shell.stdin?.on("error", () => {});
  }

  /** Changes the sign from waiting to running. No command may have started yet. */
  announceRun(): void {
    this.#shell.stdin?.write("run\n");
  }

  guard(groups: Iterable<number>): void {
    this.#shell.stdin?.write(`${[...groups].join(" ")}\n`);
  }

  async dismiss(): Promise<void> {
    this.#shell.stdin?.end("done\n");
    await this.#gone;
  }
}
