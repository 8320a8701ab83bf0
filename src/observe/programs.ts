// Whether all that a child did was observed.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import type { Event } from "../probe/events.js";
import { programName } from "../shell/unwrap.js";
import { findTool } from "../tools/catalog.js";
import { attempt } from "../util/errors.js";
import type { NativeCall } from "./native.js";
import type { Places } from "./places.js";
import { behindUv, signOfLauncher } from "./python.js";
import { type Line, readShellLine } from "./shell-line.js";

export type Spawn = Extract<Event, { is: "spawn" }>;
export type Start = Extract<Event, { is: "start" }>;

/** What became of a spawn. */
export interface Outcome {
  starts: readonly Start[];
  wasKilled: boolean;
  /** A chain of commands may have stopped at a failure. */
  mayBeCut: boolean;
  wasWritten(path: string): boolean;
  /** The names of the variables that the command got. */
  variables: string;
}

const HEAD_BYTES = 8192;
const MANAGER = /^(np[mx]|pnp[mx]|yarn|yarnpkg|corepack)$/;
const PYTHON = /^python[\d.]*$/;
const SHIM_TARGET = /node(?:\.exe)?"?\s+"\$basedir\w*\/([^"]+)"\s+"\$@"/;

/** Sees through shells, also one that starts another. */
export function lineOf(argv: readonly string[], cwd: string): Line {
  const [program = "", ...args] = argv;
  const name = programName(program).toLowerCase();
  let text: string | undefined;
  if (/^(ba|da)?sh$/.test(name) && /^-e?c$/.test(args[0] ?? "") && args.length === 2)
    text = args[1];
  // A plain line means the same to cmd.exe.
  if (name === "cmd" && args.length === 4 && args[2] === "/c" && !/[%^!'$;`]/.test(args[3] ?? ""))
    text = args[3]?.replace(/^"(.*)"$/s, "$1").replaceAll("\\", "/");
  if (text === undefined)
    return { programs: [{ argv: [...argv], cwd }], looks: [], changes: [], variables: [] };
  const line = readShellLine(text, cwd);
  for (const inner of line.programs.splice(0).map((it) => lineOf(it.argv, it.cwd))) {
    line.programs.push(...inner.programs);
    line.looks.push(...inner.looks);
    line.changes.push(...inner.changes.map((it) => ({ ...it, isFirst: false })));
    line.variables.push(...inner.variables);
    if (inner.blind) line.blind ??= inner.blind;
  }
  return line;
}

function headOf(path: string): string {
  const fd = attempt(() => openSync(path, "r"));
  if (fd === undefined) return "";
  const head = Buffer.alloc(HEAD_BYTES);
  const length = attempt(() => readSync(fd, head)) ?? 0;
  closeSync(fd);
  return head.toString("utf8", 0, length);
}

/** The paths that the system tries, up to the one that is a program. */
function lookUp(program: string, cwd: string, path: string): { tried: string[]; file?: string } {
  const folders = /[\\/]/.test(program) ? [""] : path.split(delimiter);
  const tried: string[] = [];
  for (const folder of folders) {
    const candidate = resolve(cwd, folder, program.replace(/\.cmd$/i, ""));
    tried.push(candidate);
    const file = [candidate, `${candidate}.exe`].find((it) => attempt(() => statSync(it).isFile()));
    if (file) return { tried, file };
  }
  return { tried };
}

function isNative(file: string, places: Places): boolean {
  const head = headOf(file);
  return (
    places.ownerOf(places.find(file).path) !== "project" &&
    head.includes("\0") &&
    !head.startsWith("#!")
  );
}

type Sign = (start: Start) => boolean;

/** A program that owes a report. */
interface Expected {
  name: string;
  sign: Sign;
  ranNoCode: boolean;
}

const runsIn =
  (runtime: Start["runtime"]): Sign =>
  (start) =>
    start.runtime === runtime;

/** How to know the program's report, if it is of a kind that reports all that it does. */
function signOf(name: string, file: string | undefined, places: Places): Sign | undefined {
  const isOwn = file !== undefined && places.ownerOf(places.find(file).path) === "project";
  const head = file ? headOf(file) : "";
  const isScript = head.startsWith("#!");
  // A version manager's shim may stand in for these. The report shows that it led to the real one.
  if (!(isOwn && isScript)) {
    if (name === "node") return runsIn("node");
    if (PYTHON.test(name)) return runsIn("python");
    if (MANAGER.test(name))
      return ({ main }) => /[\\/](np[mx]|pnp[mx]|yarn|corepack)[^\\/]*$/.test(main ?? "");
  }
  if (!file) return undefined;
  const runs =
    (script: string): Sign =>
    ({ main }) =>
      main === places.find(script).path;
  const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/.exec(head)?.[1] ?? "";
  if (programName(interpreter) === "node") return runs(file);
  if (PYTHON.test(programName(interpreter))) return runsIn("python");
  const launched = isOwn ? undefined : signOfLauncher(file, head);
  if (launched) return launched;
  const target = isScript && !isOwn ? SHIM_TARGET.exec(head)?.[1] : undefined;
  return target ? runs(resolve(dirname(places.find(file).path), target)) : undefined;
}

/** Adds to `line` what finding its programs reads, and why it is blind. Returns those that must be asked. */
export function judgePrograms(
  line: Line,
  spawn: Spawn,
  outcome: Outcome,
  places: Places,
): NativeCall[] {
  const natives: NativeCall[] = [];
  const starts = [...outcome.starts];
  const [interpreters, others]: [Expected[], Expected[]] = [[], []];
  const isDirect = line.programs[0]?.argv[0] === spawn.argv[0];
  const mayBeCut =
    outcome.mayBeCut && starts.length > 0 && !/NODE_OPTIONS|PYTHON/.test(spawn.argv.join(" "));
  for (const given of line.programs) {
    const launched = behindUv(given, spawn.path, `${outcome.variables} ${spawn.argv.join(" ")}`);
    const { argv, cwd, path: folders } = { ...given, path: spawn.path, ...launched };
    line.variables.push(...(launched?.variables ?? []));
    const [program = "", first = ""] = argv;
    const name = programName(program);
    const { tried, file } = lookUp(program, cwd, folders);
    for (const path of tried)
      if (places.ownerOf(places.find(path).path) === "project") line.looks.push(["read", path]);
    // What is there now need not be what ran.
    const isStale = tried.some((it) => it !== file && outcome.wasWritten(it));
    // Yarn removes its shims when it is done.
    const isShim = !file && isDirect && /[\\/]xfs-\w+/.test(spawn.path);
    const sign = isShim ? runsIn("node") : signOf(name, file, places);
    const runsScript = name === "node" && argv.some((it) => /^--run(=|$)/.test(it));
    const tool = sign || isStale ? undefined : findTool(name, argv.slice(1));
    if (tool?.inputs && file && isNative(file, places)) {
      natives.push({ tool, file, args: argv.slice(1), cwd });
      continue;
    }
    if (!sign || isStale || runsScript) {
      line.blind ??= `it starts ${runsScript ? "node --run" : name}`;
      continue;
    }
    const isNode = name === "node";
    if (isNode && /^(-v|--version)$/.test(first)) continue;
    const expected = { name, sign, ranNoCode: isNode && isDirect && outcome.wasKilled };
    // Any report of its runtime would do for an interpreter, so it must not take another's.
    (isNode || PYTHON.test(name) ? interpreters : others).push(expected);
  }
  for (const { name, sign, ranNoCode } of [...others, ...interpreters]) {
    const at = starts.findIndex(sign);
    if (at >= 0) starts.splice(at, 1);
    else if (!ranNoCode && !mayBeCut) line.blind ??= `it starts ${name}, which did not report`;
  }
  return natives;
}
