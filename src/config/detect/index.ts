import type { Files } from "../../git/files.js";
import type { StepConfig } from "../schema.js";
import { makefile } from "./make.js";
import { type Ecosystem, KINDS, type Kind, type Task, type Unit } from "./model.js";
import { packageScripts } from "./node/index.js";
import { select } from "./select.js";
import { toSteps } from "./steps.js";
import { TaskReader } from "./tasks.js";

export interface Detection {
  steps: StepConfig[];
  /** Those of format, lint, typecheck and test that nothing was found for. */
  missing: string[];
}

/** Where two of them run the same command, the earlier one's script is used. */
const ECOSYSTEMS: Ecosystem[] = [packageScripts, makefile];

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
  const scripts: (Task & { name: string })[] = [];
  for (const source of sources) {
    for (const name of source.names) {
      const task = await reader.script(source, name);
      if (task?.calls.length) scripts.push({ ...task, name });
    }
  }
  const units = select(scripts);
  await addBuilds(units, scripts);
  return {
    steps: toSteps(units, scripts),
    missing: KINDS.filter((kind) => kind !== "build" && !units.some((unit) => covers(unit, kind))),
  };
}
