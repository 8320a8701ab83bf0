import type { Files } from "../../git/files.js";
import type { StepConfig } from "../schema.js";
import { makefile } from "./make.js";
import { type Ecosystem, KINDS, type Kind, type Task, type Unit } from "./model.js";
import { packageScripts } from "./node/index.js";
import { select } from "./select.js";
import { toSteps } from "./steps.js";
import { isWritten, TaskReader } from "./tasks.js";

export interface Detection {
  steps: StepConfig[];
  /** Those of format, lint, typecheck and test that nothing was found for. */
  missing: string[];
}

/** Where two of them run the same command, the earlier one's script is used. */
const ECOSYSTEMS: Ecosystem[] = [packageScripts, makefile];

const STANDARD = KINDS.filter((kind) => kind !== "build");

/** Adds the `build` script where a check uses its output without calling it. */
async function addBuilds(units: Unit[], scripts: Task[]): Promise<void> {
  for (const build of scripts.filter(({ name, unfit }) => name === "build" && !unfit)) {
    const done = new Set(units.flatMap(({ task }) => task.calls.map((call) => call.key)));
    if (build.calls.every((call) => done.has(call.key))) continue;
    let needed = false;
    for (const unit of units) {
      if (unit.step === "build" || !(await build.source.needsBuild?.(unit.task))) continue;
      needed = unit.afterBuild = true;
    }
    if (needed) units.push({ task: build, step: "build", prepare: true, afterBuild: false });
  }
}

/**
 * Fills each empty step with the script of that very name, whatever it holds. It comes last, so
 * that `"test": "echo see test:unit"` never takes the place of real tests.
 */
function addStandard(units: Unit[], scripts: Task[]): void {
  for (const task of scripts) {
    const step = STANDARD.find((kind) => kind === task.name);
    if (!step || task.unfit || units.some((unit) => unit.step === step)) continue;
    const keys = task.calls.map((call) => call.key);
    // One unknown command under several of these names may well tell them apart.
    const opaque = task.calls.every((call) => !call.tool) && task.parts.every((part) => !part.name);
    const repeats = units.some(
      (other) =>
        other.task.calls.some((call) => keys.includes(call.key)) &&
        !(opaque && other.task.name === other.step && other.task.body === task.body),
    );
    if (!repeats) units.push({ task, step, prepare: false, afterBuild: false });
  }
}

function covers({ task, step }: Unit, kind: Kind): boolean {
  // A linter that fixes may exit 0 with faults left.
  if (kind === "lint" && task.writes && !task.checkMode) return false;
  return step === kind || task.calls.some((call) => call.kinds.includes(kind));
}

/** The repository's own checks, from its content alone. */
export async function detect(files: Files): Promise<Detection> {
  const found = await Promise.all(ECOSYSTEMS.map((ecosystem) => ecosystem(files)));
  const sources = found.filter((source) => source !== undefined);
  const reader = new TaskReader(sources);
  const all: (Task & { name: string })[] = [];
  for (const source of sources) {
    for (const name of source.names) {
      const task = await reader.script(source, name);
      if (task && (task.calls.length || isWritten(source, name))) all.push({ ...task, name });
    }
  }
  const scripts = all.filter(({ calls }) => calls.length > 0);
  const units = select(scripts);
  addStandard(units, all);
  await addBuilds(units, scripts);
  return {
    steps: toSteps(units, scripts),
    missing: STANDARD.filter((kind) => !units.some((unit) => covers(unit, kind))),
  };
}
