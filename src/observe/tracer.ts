// Observes one run of a command.
import { createReadStream, existsSync } from "node:fs";
import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  CONNECTS,
  type Event,
  type Handover,
  OBSERVE,
  ORDERS,
  type Orders,
  type ValidCache,
  type Work,
} from "../probe/events.js";
import { keepingProbe, withoutProbe, withProbe } from "../probe/node-options.js";
import { attempt, messageOf } from "../util/errors.js";
import { Places } from "./places.js";
import type { Spawn } from "./programs.js";
import { withPythonRecorder } from "./python.js";
import { Reader } from "./reader.js";
import type { Trace } from "./trace.js";

export interface TracerOptions {
  line: string;
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Files that have a receipt, by absolute path. */
  skip?: Iterable<string> | undefined;
  /** Calls that have one, by name. */
  calls?: string[] | undefined;
  cache?: ValidCache | undefined;
  /** The bundled recorder, if it is not beside this code. */
  recorder?: string | undefined;
}

export interface Tracer {
  /** The line to run: one that sets NODE_OPTIONS would drop the recorder. */
  line: string;
  /** All the variables for the command. */
  env: NodeJS.ProcessEnv;
  /** Also removes the private folder. */
  finish(passed: boolean): Promise<Trace>;
}

const TOP = "top";
const CUT = "its trace was cut short";

/** Gives each event to `take`, or only those whose line has one of the `marks`. */
async function replay(
  folder: string,
  take: (event: Event | undefined, work: Work) => void,
  marks?: RegExp,
): Promise<void> {
  for (const name of (await readdir(folder)).filter((it) => it.endsWith(".jsonl")).sort()) {
    let work: Work = {};
    let rest = "";
    for await (const chunk of createReadStream(join(folder, name), "utf8")) {
      const lines = `${rest}${chunk}`.split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        if (marks && !marks.test(line)) continue;
        const event = attempt(() => JSON.parse(line) as Event);
        if (event?.is === "work") work = event;
        else take(event, work);
      }
    }
    if (rest) take(undefined, work);
  }
}

async function read(folder: string, top: Spawn, reader: Reader): Promise<void> {
  // A link that the run made decides where other paths lead, so those come first.
  await replay(folder, (event) => event && reader.link(event), /"leads"/);
  reader.survey(top, {});
  const surveyed = /"(work|write|start|killed|listen|spawn|native)"/;
  await replay(folder, (event, work) => event && reader.survey(event, work), surveyed);
  await reader.judgeChildren(top);
  await replay(folder, (event, work) => (event ? reader.take(event, work) : reader.blind(CUT)));
  if (!existsSync(join(folder, ORDERS))) reader.blind(CUT);
}

export async function openTracer(options: TracerOptions): Promise<Tracer> {
  const { line, cwd, env, skip = [], calls = [], cache } = options;
  const recorder = options.recorder ?? fileURLToPath(new URL("./recorder.cjs", import.meta.url));
  const places = (): Places => new Places(options.root, [dirname(recorder)]);
  const unobserved = (why: string): Trace => {
    const reader = new Reader(places(), false);
    reader.blind(`it could not be observed (${why})`);
    return reader.finish();
  };
  if (!existsSync(recorder)) return { line, env, finish: async () => unobserved("no recorder") };

  const before = places();
  const { root } = before;
  let folder = "";
  let python: Awaited<ReturnType<typeof withPythonRecorder>>;
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {});
  try {
    folder = await mkdtemp(join(tmpdir(), "verify-gate-trace-"));
    const files = [...skip].map((it) => before.find(it).path);
    const orders: Orders = { root, skip: files, calls, began: Date.now(), cache };
    await writeFile(join(folder, ORDERS), JSON.stringify(orders));
    python = await withPythonRecorder(join(dirname(recorder), "python"), folder, line, env);
  } catch (error) {
    if (folder) await remove();
    return { line, env, finish: async () => unobserved(messageOf(error)) };
  }

  const handover: Handover = { folder, root, spawn: TOP, direct: !CONNECTS.test(line) };
  const path = env.PATH ?? env.Path ?? "";
  const top: Spawn = { is: "spawn", id: TOP, argv: ["sh", "-c", line], cwd, path, at: Date.now() };
  return {
    line: keepingProbe(python.line, recorder),
    env: {
      ...env,
      ...python.env,
      NODE_OPTIONS: withProbe(withoutProbe(env.NODE_OPTIONS, recorder), recorder),
      [OBSERVE]: JSON.stringify(handover),
      // Now and then npm and pnpm would ask their registry for a newer version.
      npm_config_update_notifier: "false",
    },
    async finish(passed) {
      try {
        const reader = new Reader(places(), passed, env);
        await read(folder, top, reader);
        return reader.finish();
      } catch (error) {
        return unobserved(messageOf(error));
      } finally {
        await remove();
      }
    },
  };
}
