// Which of an observation's inputs are no longer what they were.
import { isAbsolute, posix } from "node:path";
import type { Difference } from "../git/content.js";
import { missesIn } from "./misses.js";
import {
  type Input,
  type Observation,
  presentValue,
  type Unit,
  type World,
} from "./observation.js";
import { isSetting } from "./settings.js";
import { ABSENT, below, split, stemsOf, type View } from "./view.js";

/** No test runner, linter or formatter takes such a file up by itself, but for pytest's doctests. */
export const INERT =
  /(?<!(^|\/)test[^/]*)\.txt$|\.(log|[ct]sv|png|jpe?g|gif|pdf|zip|diff|bak|orig|tmp)$/;

/** Whether the tools took up files of that type, as ESLint does Markdown with a plugin. */
function takenBy({ inputs, shared, beside, calls, files }: Observation): (path: string) => boolean {
  const read = [shared, beside, ...Object.values(calls)]
    .flatMap((unit) => unit.inputs)
    .map((at) => inputs[at] as Input)
    .filter(([kind, name, value]) => kind === "read" && value !== ABSENT && !isSetting(name))
    .map(([, name]) => name);
  const types = new Set([...Object.keys(files), ...read].map((it) => posix.extname(it)));
  return (path) => posix.extname(path) !== "" && types.has(posix.extname(path));
}

/** What has been found out in other ways. */
export interface Known {
  /** Paths outside the repository that count as gone. */
  lacking?: ReadonlySet<string>;
  /** Byte by byte, which outranks the files' times. */
  hasSamePackages?: boolean;
}

/** Tells, each input once, how it differs now: "src/a.js changed". */
export class Staleness {
  readonly #changes = new Map<number, string | undefined>();

  constructor(
    private readonly observation: Observation,
    private readonly world: World,
    private readonly known: Known = {},
  ) {}

  /** Of what the unit read. */
  of({ inputs }: Unit): string | undefined {
    for (const at of inputs) {
      if (!this.#changes.has(at))
        this.#changes.set(at, this.#change(this.observation.inputs[at] as Input));
      const change = this.#changes.get(at);
      if (change) return change;
    }
    return undefined;
  }

  /** Of the settings, such as an ignored `.env`, and of the files outside the project. */
  ofSources(): string | undefined {
    const { inputs } = this.observation;
    const isSource = ([kind, name]: Input): boolean =>
      kind === "read" && (isSetting(name) || isAbsolute(name));
    return this.of({ inputs: inputs.flatMap((it, at) => (isSource(it) ? at : [])) });
  }

  /** A file that a tool's search, or one in these units, would find now and did not then. */
  newFile(units?: readonly Unit[]): string | undefined {
    const { inputs } = this.observation;
    const own = units?.flatMap((unit) => unit.inputs.map((at) => inputs[at] as Input));
    const { listing } = this.world.view;
    const isTaken = takenBy(this.observation);
    for (const [kind, folder, value] of own ?? inputs) {
      if (kind !== "search") continue;
      const before = new Set(value.split("/"));
      const found = [...(listing.namesIn(folder) ?? [])]
        .filter((name) => !before.has(name))
        .map((name) => posix.join(folder, name))
        // A unit that is carried on would never learn of what comes into a new folder later.
        .flatMap((path) => (units && listing.namesIn(path) ? `${path}/` : listing.filesAt(path)))
        .find((path) => isTaken(path) || !INERT.test(path));
      if (found) return found;
    }
    return undefined;
  }

  #change([kind, name, value]: Input): string | undefined {
    // A fresh clone has its own install, which the proof of a push speaks for.
    const isSettled = this.world.view.carried || this.known.hasSamePackages;
    if (kind === "search" || (kind === "installed" && isSettled)) return undefined;
    if (this.known.lacking?.has(name)) return `${name} is outside the repository`;
    const now = presentValue(kind, name, this.world);
    if (now === value) return undefined;
    if (kind === "variable") return `the variable ${name} changed`;
    if (kind === "installed") return "an installed package changed";
    if (kind === "list") return `the files in ${name || "the top folder"} changed`;
    if (kind === "resolve") return `an import of ${name} may lead elsewhere`;
    if (kind === "misses")
      return `an import may now lead to ${posix.join(missesIn(name)[0], now.split("/")[0] ?? "")}`;
    if (kind !== "settings")
      return `${name} ${value === ABSENT ? "is new" : now === ABSENT ? "is gone" : "changed"}`;
    const [before, after] = [new Set(value.split("\n")), new Set(now.split("\n"))];
    const path = [...before, ...after].find((it) => before.has(it) !== after.has(it));
    return `${path} ${before.has(`${path}`) ? "is gone" : "is new"}`;
  }
}

/** What git lacks in the folders that the tools searched. */
export function ignoredInSearch({ inputs }: Observation, view: View): string[] {
  const folders = inputs.flatMap(([kind, name]) =>
    kind === "search" && !isAbsolute(name) ? name : [],
  );
  return folders.flatMap((it) => view.ignoredIn(it)).filter((path) => !INERT.test(path));
}

/** A new file of a type that the tools took, below a folder that they searched. */
export function firstFound(
  observation: Observation,
  differences: readonly Difference[],
): string | undefined {
  const added = differences.filter(({ from, to }) => to && !from).map(({ path }) => path);
  if (added.length === 0) return undefined;
  const searched = new Map(
    observation.inputs.flatMap(([kind, name, value]) => (kind === "search" ? [[name, value]] : [])),
  );
  const isFound = (path: string): boolean => {
    const [folder, name] = split(path);
    const names = searched.get(folder);
    return names === undefined
      ? folder !== "" && isFound(folder)
      : !names.split("/").includes(name);
  };
  return added.filter(takenBy(observation)).find(isFound);
}

/** The first of the differences that the run would have noticed. It needs no look at any content. */
export function firstNoticed(
  { inputs }: Pick<Observation, "inputs">,
  differences: readonly Difference[],
): string | undefined {
  if (differences.length === 0) return undefined;
  const seen = new Map(inputs.map(([kind, name, value]) => [`${kind} ${name}`, value]));
  let missed: Map<string, string[]> | undefined;
  const isTried = (path: string): boolean => {
    missed ??= new Map(
      inputs.flatMap(([kind, name]) => (kind === "misses" ? [missesIn(name)] : [])),
    );
    const [folder, stem] = split(path);
    return seen.has(`resolve ${path}`) || missed.get(folder)?.includes(stem) === true;
  };
  return differences.find(({ path, from, to }) => {
    if (seen.has(`read ${path}`)) return true;
    if (Boolean(from) === Boolean(to)) return false;
    const [folder, name] = split(path);
    if (seen.has(`stat ${path}`) || isTried(folder)) return true;
    for (let above = folder; ; [above] = split(above)) {
      if (seen.has(`list ${above}`) || seen.get(`stat ${above}`) === ABSENT) return true;
      if (!above) break;
    }
    return stemsOf(name).some((stem) => isTried(below(folder, stem)));
  })?.path;
}
