// Children and threads get the recorder as they start, so that the program never sees its variables.
import { fstatSync } from "node:fs";
import { resolve } from "node:path";
import threads from "node:worker_threads";
import { attempt } from "../../util/errors.js";
import { CONNECTS, type Handover, OBSERVE, type Work } from "../events.js";
import { keepingProbe, withoutProbe, withProbe } from "../node-options.js";
import { around, before, binding, type Foreign, guard } from "./intercept.js";
import { blind, currentWork, handOver, now, tell, uniqueName } from "./log.js";
import { copyForThread } from "./variables.js";

export interface Child {
  argv: string[];
  cwd: string;
  /** Whom it works for. An adapter may change that. */
  work: Work;
  /** An adapter knows by a rule what it reads. */
  isCovered?: boolean;
  /** Its parent goes by nothing but its status. */
  isLaunched?: boolean;
}

const variables = process.env;
const adapters: ((child: Child) => void)[] = [];
let given: Handover | undefined;

function streams(): string {
  // After an ordinary stat of a pipe, Node's `realpathSync` stops following links.
  const stats = [0, 1, 2].map((fd) => attempt(() => fstatSync(fd, { bigint: true })));
  return stats.map((it) => `${it?.dev}:${it?.ino}`).join(" ");
}

export function isDirect(): boolean {
  return given?.direct === true && (given.streams === undefined || given.streams === streams());
}

export function onChild(adapter: (child: Child) => void): void {
  adapters.push(adapter);
}

/** Takes what the parent left, and puts the process back as it would have been. */
export function takeHandover(): Handover | undefined {
  const text = threads.isMainThread ? variables[OBSERVE] : threads.getEnvironmentData(OBSERVE);
  const options = withoutProbe(variables.NODE_OPTIONS, __filename);
  if (options === undefined) delete variables.NODE_OPTIONS;
  else variables.NODE_OPTIONS = options;
  delete variables[OBSERVE];
  // Node 24 hands the options of `node --test` on to its children as arguments.
  const at = process.execArgv.indexOf(`--require=${__filename}`);
  if (at >= 0) process.execArgv.splice(at, 1);
  given = typeof text === "string" ? JSON.parse(text) : undefined;
  return given;
}

function equip(options: Foreign): string | undefined {
  const pairs: string[] = options.envPairs ?? Object.entries(variables).map((it) => it.join("="));
  const value = (name: string): string | undefined =>
    pairs
      .find((it) => it.slice(0, name.length + 1).toUpperCase() === `${name}=`)
      ?.slice(name.length + 1);
  if (value(OBSERVE)) return void blind("it observes a command of its own");
  const argv: string[] = [options.file, ...(options.args ?? []).slice(1)];
  // It would be refused the recorder's file, and end.
  if (/--(experimental-)?permission\b/.test(`${argv.join(" ")} ${value("NODE_OPTIONS")}`))
    return void blind("it runs Node with --permission");
  const child: Child = { argv, cwd: resolve(options.cwd ?? ""), work: currentWork() };
  for (const adapter of adapters) adapter(child);
  if (child.isCovered) return undefined;
  const id = uniqueName();
  tell({ is: "spawn", id, argv, cwd: child.cwd, path: value("PATH") ?? "", at: now() });
  const handover = handOver(id, child.work);
  if (child.isLaunched && isDirect() && !CONNECTS.test(argv.join(" ")))
    Object.assign(handover, { direct: true, streams: streams() });
  options.envPairs = [
    ...pairs.filter((it) => !it.startsWith("NODE_OPTIONS=")),
    `NODE_OPTIONS=${withProbe(value("NODE_OPTIONS"), __filename)}`,
    `${OBSERVE}=${JSON.stringify(handover)}`,
  ];
  const [shell = "", flag, line] = argv;
  if (/(^|\/)(ba|da)?sh$/.test(shell) && flag === "-c" && line)
    options.args = options.args.with(2, keepingProbe(line, __filename));
  return id;
}

function watchProcesses(): void {
  const ids = new WeakMap<object, string | undefined>();
  const { prototype } = binding("process_wrap").Process;
  before(prototype, "spawn", (args, handle) => {
    const [file, list, cwd, envPairs] = args;
    // Later versions pass the options one by one.
    const options = typeof file === "string" ? { file, args: list, cwd, envPairs } : { ...file };
    ids.set(handle, equip(options));
    if (typeof file === "string") args.splice(1, 3, options.args, cwd, options.envPairs);
    else args[0] = options;
  });
  before(prototype, "kill", (_, handle) => {
    const id = ids.get(handle);
    if (id) tell({ is: "killed", id });
  });
  before(binding("spawn_sync"), "spawn", (args) => {
    args[0] = { ...args[0] };
    equip(args[0]);
  });
}

function watchThreads(): void {
  const pass = (): void => threads.setEnvironmentData(OBSERVE, JSON.stringify(handOver("")));
  // For the thread of the loaders, which Node starts itself.
  pass();
  around(threads, "Worker", (call, args) => {
    const { NODE_OPTIONS } = variables;
    guard(() => {
      pass();
      const { env, execArgv } = args[1] ?? {};
      // A thread with options of its own takes its preloads from its variables.
      if (env && typeof env === "object") {
        const all = copyForThread(env);
        args[1] = {
          ...args[1],
          env: { ...all, NODE_OPTIONS: withProbe(all.NODE_OPTIONS, __filename) },
        };
      } else if (execArgv) variables.NODE_OPTIONS = withProbe(NODE_OPTIONS, __filename);
    });
    try {
      return call();
    } finally {
      if (NODE_OPTIONS === undefined) delete variables.NODE_OPTIONS;
      else variables.NODE_OPTIONS = NODE_OPTIONS;
    }
  });
}

export function watchChildren(): void {
  watchProcesses();
  watchThreads();
}
