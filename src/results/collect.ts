// Asks the tools of one command for their reports, and gathers them.
import { delimiter } from "node:path";
import type { CheckResult } from "../api/verdict.js";
import { REPORT_FOLDER, type Request } from "../probe/entry.js";
import type { Command, Exit } from "../process/command.js";
import { toolNamed } from "../tools/catalog.js";
import { keepingOnPath } from "../tools/python/search-path.js";
import type { Tool, ToolCall } from "../tools/tool.js";
import { drainChannel, openChannel } from "./channel.js";
import { probesFor, withSilentProbe } from "./probes.js";
import { Results, type TestListener } from "./results.js";
import type { Streams } from "./streams.js";

export interface Job {
  line: string;
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  calls: readonly ToolCall[];
  request: Request;
  /** Its output is judged, so it must be the tool's own to the letter. */
  keepsText?: boolean;
  isUnprobed?: boolean;
  onTest?: TestListener | undefined;
}

/** What there is to go by once a command has failed. */
export interface Aftermath {
  /** The end of its output. */
  output(): string;
  /** Runs another command in its folder and with its variables. */
  run(command: Pick<Command, "line" | "timeoutMs" | "onOutput">): Promise<Exit>;
}

export class Collector {
  /** The command and its variables, as they are to be run. */
  line: string;
  env: NodeJS.ProcessEnv;
  readonly #job: Job;
  readonly #tools: Tool[];
  readonly #results: Results;
  #channel: string | undefined;
  #streams: Streams | undefined;

  private constructor(job: Job) {
    this.#job = job;
    this.#tools = job.calls.flatMap(({ tool = "" }) => toolNamed(tool) ?? []);
    this.#results = new Results(job.root, job.cwd, job.onTest);
    this.line = job.line;
    this.env = job.env;
  }

  static async open(job: Job): Promise<Collector> {
    const collector = new Collector(job);
    if (!job.isUnprobed) await collector.#addProbes();
    await collector.#addReaders();
    return collector;
  }

  async #addProbes(): Promise<void> {
    this.env = withSilentProbe(this.#job);
    for (const withoutCache of new Set(this.#tools.flatMap((it) => it.withoutCache ?? [])))
      this.env = await withoutCache(this.env);
    const probes = probesFor(this.#job);
    this.#channel = probes.size > 0 ? openChannel(this.#job.request) : undefined;
    if (!this.#channel) return;
    this.env = { ...this.env, [REPORT_FOLDER]: this.#channel };
    for (const probe of probes) this.env = await probe(this.env);
    const { PYTHONPATH } = this.env;
    if (PYTHONPATH !== this.#job.env.PYTHONPATH)
      this.line = keepingOnPath(this.line, `${PYTHONPATH?.split(delimiter).at(-1)}`);
  }

  async #addReaders(): Promise<void> {
    if (!this.#tools.some(({ stream }) => stream)) return;
    const { Streams } = await import("./streams.js");
    this.#streams = await Streams.open({ ...this.#job, line: this.line }, this.#results);
    this.line = this.#streams.line;
  }

  /** Takes a chunk of the output, and returns what the user is to see of it. */
  read(chunk: Buffer): Buffer {
    return this.#streams?.read(chunk) ?? chunk;
  }

  /** What is still to be shown after the last chunk. */
  rest(): Buffer {
    return this.#streams?.rest() ?? Buffer.alloc(0);
  }

  /** After the command has ended. */
  async finish(exit: Exit, { output, run }: Aftermath): Promise<Results> {
    const results = this.#results;
    if (this.#channel) await drainChannel(this.#channel, results);
    if (exit.kind !== "exited") return results;
    this.#streams?.end();
    if (exit.code === 0) return results;
    if (results.keys.size === 0 && this.#tools.some(({ secondCall }) => secondCall)) {
      const { callAgain } = await import("./second-call.js");
      await callAgain(this.#job, run, results);
    }
    if (results.keys.size === 0) {
      const { faultsIn } = await import("../output/diagnose/faults.js");
      faultsIn(output(), this.#job).forEach(results.sink());
    }
    return results;
  }
}

/** What a check's result shows of them. */
export function fieldsOf(results: Results, failed: boolean): Partial<CheckResult> {
  const failures = results.failures.map(({ from, entry, key, ...shown }) => shown);
  const all = results.failureCount;
  return {
    ...(results.tests && { tests: results.tests }),
    ...(failed && {
      failures,
      ...(all > failures.length && { moreFailures: all - failures.length }),
    }),
  };
}
