// A trace with the value that each input had, so that it can be held against other content.
import { isAbsolute } from "node:path";
import { gitPath, isInside } from "../system/paths.js";
import { installedEdits } from "./installed.js";
import { missesIn, missesName } from "./misses.js";
import { isSetting } from "./settings.js";
import { ACCESSES, type Access, type Reads, type Trace } from "./trace.js";
import { variableValue } from "./variables.js";
import { ABSENT, split, type View } from "./view.js";

/** `settings` stands for the names of all such files. The name of `installed` is its paths, one to a line. */
export type InputKind = Access | "misses" | "variable" | "settings" | "installed";
export type Input = [kind: InputKind, name: string, value: string];

export interface Unit {
  /** Positions in the observation's `inputs`. */
  inputs: number[];
  /** Why it may depend on anything. */
  blind?: string | undefined;
  /** The modules whose objects a file leaves changed. It then runs whenever another does. */
  leaves?: string[] | undefined;
  /** A new source may change what it finds among the command's output. */
  usesBuild?: true | undefined;
  /** The ports and paths that it needs to have to itself. */
  claims?: string[] | undefined;
}

export interface Observation {
  inputs: Input[];
  shared: Unit;
  beside: Unit;
  /** The calls of linters and typecheckers that passed, by name. */
  calls: Record<string, Unit>;
  /** The files that passed, by their paths from the root. */
  files: Record<string, Unit>;
  indivisible?: string | undefined;
  /** It writes in the working tree, where a later check may look. */
  writes?: boolean | undefined;
  /** The file times of the entries in Jest's cache that hold while `shared` does. */
  cachedAt?: number[] | undefined;
}

/** A folder on disk, and the variables that a check gets. */
export interface World {
  view: View;
  env: NodeJS.ProcessEnv;
}

/** Files and calls that did not run, with the observation that vouches for them. */
export interface Reuse {
  from: Observation;
  files: readonly string[];
  calls: readonly string[];
}

const MOST_CACHED_RUNS = 200;

export function presentValue(kind: InputKind, name: string, { view, env }: World): string {
  if (kind === "variable") return variableValue(env, name);
  if (kind === "settings") return view.listing.settings.join("\n");
  if (kind === "misses") return view.found(...missesIn(name));
  return kind === "installed" ? installedEdits(view.root, name.split("\n")) : view[kind](name);
}

/** A path from the root, or an absolute one if it is outside. Any other text stays as it is. */
export function nameIn(root: string, path: string): string {
  if (!isAbsolute(path)) return path;
  return isInside(root, path) ? gitPath(root, path) : path.replaceAll("\\", "/");
}

export function unitsOf({ shared, beside, calls, files }: Observation): Unit[] {
  return [shared, beside, ...Object.values(calls), ...Object.values(files)];
}

/** Why the check as a whole may depend on anything. */
export function blindness(observation: Observation): string | undefined {
  return unitsOf(observation).find(({ blind }) => blind)?.blind;
}

/**
 * `world` is as the run has left it, and `reuse` must still hold there. `cached` vouches for what the
 * run may have taken from Jest's cache, and is the one in `reuse` if there are both.
 */
export function observationOf(
  trace: Trace,
  world: World,
  reuse?: Reuse,
  cached?: Observation,
): Observation {
  const { root, listing } = world.view;
  const inputs: Input[] = [];
  const positions = new Map<string, number>();
  const add = (kind: InputKind, name: string): number => {
    const key = `${kind} ${name}`;
    if (!positions.has(key))
      positions.set(key, inputs.push([kind, name, presentValue(kind, name, world)]) - 1);
    return positions.get(key) as number;
  };
  const names = new Map<string, string>();
  const nameOf = (path: string): string => {
    if (!names.has(path)) names.set(path, nameIn(root, path));
    return names.get(path) as string;
  };
  /** For each folder, its input's position and the stems that are not there. */
  const misses = new Map<string, [at: number, stems: Set<string>]>();
  const miss = (folder: string, stems: readonly string[]): number => {
    const known = misses.get(folder) ?? [inputs.push(["misses", "", ""]) - 1, new Set<string>()];
    misses.set(folder, known);
    for (const stem of stems) known[1].add(stem);
    return known[0];
  };
  const imports = new Map<string, number>();
  const addImport = (path: string): number => {
    let at = imports.get(path);
    if (at !== undefined) return at;
    const name = nameIn(root, path);
    const [folder, stem] = split(name);
    const isMiss = stem !== "" && !isAbsolute(name) && !world.view.resolve(name);
    at = isMiss ? miss(folder, [stem]) : add("resolve", name);
    imports.set(path, at);
    return at;
  };
  /** Only those of files that passed are `pooled`: a module that another lacks is likely to come. */
  const unitOf = ({ paths, variables, blind }: Reads, pooled: boolean, ...more: number[]): Unit => {
    const all = new Set<number>();
    for (const kind of ACCESSES)
      for (const path of paths[kind])
        all.add(pooled && kind === "resolve" ? addImport(path) : add(kind, nameOf(path)));
    for (const name of variables) all.add(add("variable", name));
    for (const at of more) all.add(at);
    return { inputs: [...all], blind };
  };
  const earlier = reuse?.from ?? cached;
  const old = earlier?.inputs ?? [];
  const carried: number[] = [];
  const carry = ({ inputs: own }: Unit): number[] =>
    own.flatMap((at) => {
      const [kind, name] = old[at] as Input;
      if (kind === "installed") return [];
      carried[at] ??= kind === "misses" ? miss(...missesIn(name)) : add(kind, name);
      return carried[at];
    });

  const files: Observation["files"] = {};
  for (const path of reuse?.files ?? []) {
    const unit = reuse?.from.files[path] as Unit;
    files[path] = { ...unit, inputs: carry(unit) };
  }
  for (const [path, file] of trace.files) {
    // What a file read before it failed stays among the inputs, so that the check stays due.
    const unit = unitOf(file, file.passed, ...(file.isBuilt ? [] : [add("read", nameOf(path))]));
    if (!file.passed) continue;
    const claims = file.claims && !file.blind ? [...file.claims].map(nameOf) : undefined;
    files[nameOf(path)] = {
      ...unit,
      leaves: file.leaves && [...file.leaves],
      claims,
      usesBuild: file.usesBuild,
    };
  }
  const calls: Observation["calls"] = {};
  for (const name of reuse?.calls ?? [])
    calls[name] = { inputs: carry(reuse?.from.calls[name] as Unit) };
  for (const [name, reads] of trace.calls) calls[name] = unitOf(reads, false);
  for (const [folder, [at, stems]] of misses)
    inputs[at] = ["misses", missesName(folder, stems), ""];
  const installed = new Set([
    ...[...trace.installed].map(nameOf),
    ...(old.find(([kind]) => kind === "installed")?.[1].split("\n") ?? []),
  ]);
  const shared = unitOf(trace.shared, false, add("settings", ""));
  const beside = unitOf(trace.beside, false);
  const sawProject = inputs.some(
    ([kind, name, value]) =>
      kind === "read" && value !== ABSENT && !isAbsolute(name) && !isSetting(name),
  );
  shared.blind ??= sawProject ? undefined : "it was not seen to read any source";
  // What the files that did not run made the runner do is not in this trace.
  if (reuse) shared.blind ??= reuse.from.shared.blind;
  const always = [
    ...listing.settings.map((path) => add("read", path)),
    ...(installed.size > 0 ? [add("installed", [...installed].sort().join("\n"))] : []),
    ...(earlier ? carry(earlier.shared) : []),
  ];
  shared.inputs = [...new Set([...shared.inputs, ...always])];
  const writes = trace.writes || reuse?.from.writes;
  const times = [cached?.cachedAt ?? [], trace.cachedAt ?? []].flat().slice(-MOST_CACHED_RUNS);
  const cachedAt = times.length > 0 ? times : undefined;
  return { inputs, shared, beside, calls, files, indivisible: trace.indivisible, writes, cachedAt };
}
