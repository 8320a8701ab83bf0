// Which probes a command gets.
import { ENGINES } from "../probe/entry.js";
import { toolNamed } from "../tools/catalog.js";
import { nodeManager } from "../tools/node/managers/index.js";
import { nodeProbe } from "../tools/node/probe.js";
import type { Tool, ToolCall } from "../tools/tool.js";
import type { Job } from "./collect.js";

/** What may start Node's tools where the gate cannot follow. */
const STARTS_OTHERS = /^(node|tsx|make|just|task|(ba)?sh|.*\.sh)$/;
/** Under it, Node may not read the probe. */
const PERMISSION = /--(experimental-)?permission\b/;
/** Node's words when it cannot load a preloaded file. */
const NOT_LOADED = /(Cannot find module|resource:) '.*\b(probe|recorder)\.cjs'/;

function isOpaque({ program, tool }: ToolCall): boolean {
  return !tool && (STARTS_OTHERS.test(program) || nodeManager(program) !== undefined);
}

const hasEngine = ({ calls }: Job): boolean => calls.some(({ program }) => ENGINES.test(program));

function mayNotLoad({ line, calls, env }: Job): boolean {
  const words = calls.flatMap(({ args, env = [] }) => [...env, ...args]);
  return PERMISSION.test([line, env.NODE_OPTIONS, ...words].join(" "));
}

/** An engine's tasks get Node's probe with no folder to report in, only to bypass their tools' caches. */
export function withSilentProbe(job: Job): NodeJS.ProcessEnv {
  return hasEngine(job) && !mayNotLoad(job) ? nodeProbe(job.env) : job.env;
}

export function probesFor(job: Job): Set<NonNullable<Tool["probe"]>> {
  const { calls } = job;
  const probes = new Set(calls.flatMap(({ tool = "" }) => toolNamed(tool)?.probe ?? []));
  if (calls.some(isOpaque)) probes.add(nodeProbe);
  if (mayNotLoad(job) || hasEngine(job)) probes.delete(nodeProbe);
  return probes;
}

/** As under a `--permission` that the gate could not see, or once the command has removed the package. */
export function failedOnProbe(output: string): boolean {
  return NOT_LOADED.test(output);
}
