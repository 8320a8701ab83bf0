import { resolve } from "node:path";
import { commandsIn, type SimpleCommand } from "../shell/parse.js";
import { peel, programName } from "../shell/peel.js";

/** One program that a command line would start. */
export interface Invocation {
  program: string;
  args: string[];
  /** The whole command as written, with its wrappers and without quotes. */
  words: string[];
  /** The `NAME=value` settings that it makes or gets. */
  env: string[];
  /** It runs with another user's rights. */
  elevated: boolean;
  cwd: string;
  /** Where its output is redirected to. */
  outputs: string[];
  /** Text that it is given on its standard input. */
  input: string[];
}

const SHELL = /^((ba|da|z|k|fi)?sh|pwsh|powershell|cmd|su|script|flock|npx)$/;
const ELEVATORS = /^(sudo|doas|su|pkexec|runuser)$/;
/** Programs that start the rest of their words, after options that we need not understand. */
const STARTERS = /^(xargs|doas|pkexec|runuser|setsid|stdbuf|busybox|builtin|watch|find|parallel)$/;
const SETTERS = /^(export|declare|typeset|readonly|local|setx?)$/;
const DEEPEST = 8;

/** Every program in the line, through `&&`, pipes, substitutions, `sh -c`, `eval` and wrappers. */
export function invocationsIn(
  line: string,
  start: string,
  elevated = false,
  depth = 0,
): Invocation[] {
  let cwd = start;
  const commands = commandsIn(line);
  return commands.flatMap((command, at) => {
    const found = invocationsOf(command, commands[at - 1], cwd, elevated, depth);
    const [{ program, args }] = found;
    const target = /^(cd|pushd)$/.test(program) && args.find((arg) => !arg.startsWith("-"));
    if (target) cwd = resolve(cwd, target);
    return found;
  });
}

function invocationsOf(
  command: SimpleCommand,
  previous: SimpleCommand | undefined,
  cwd: string,
  inherited: boolean,
  depth: number,
): [Invocation, ...Invocation[]] {
  const { program, args, env, wrappers } = peel(command);
  const elevated = inherited || [program, ...wrappers].some((name) => ELEVATORS.test(name));
  const words = command.words.map(({ value }) => value);
  const settings = SETTERS.test(program) ? [...env, ...args] : env;
  const { outputs, input } = command;
  const own = { program, args, words, env: settings, elevated, cwd, outputs, input };
  if (depth >= DEEPEST) return [own];
  const scripts = innerScripts(own, previous).flatMap((script) =>
    invocationsIn(script, cwd, elevated, depth + 1),
  );
  const started = STARTERS.test(program) ? startedBy(program, args) : [];
  const inner = { ...command, words: started.map((value) => ({ value, text: value })) };
  const rest = started.length > 0 ? invocationsOf(inner, undefined, cwd, elevated, depth + 1) : [];
  return [own, ...scripts, ...rest];
}

function innerScripts(
  { program, args, words, input }: Invocation,
  previous?: SimpleCommand,
): string[] {
  if (program === "eval") return [args.join(" ")];
  if (program === "alias") return args.map((arg) => arg.replace(/^[^=]*=/, ""));
  // `npx -c` and `env -S` are peeled like any wrapper, so their text is found among all the words.
  const at = words.findIndex((word) => /^(-[a-z]*c|-S|-command|--command|--call|\/c)$/i.test(word));
  const runsText = words
    .slice(0, Math.max(at, 0))
    .some((word) => SHELL.test(programName(word)) || word === "env");
  if (runsText && program !== "git") {
    const rest = words.slice(at + 1).filter((word, index) => index > 0 || word !== "--");
    return [/^(pwsh|powershell|cmd)$/.test(program) ? rest.join(" ") : (rest[0] ?? "")];
  }
  if (!/sh$/.test(program) || !SHELL.test(program) || args.some((arg) => !arg.startsWith("-")))
    return [];
  const [printer, ...printed] = previous?.words.map(({ value }) => value) ?? [];
  return [
    ...input,
    ...(/^(echo|printf)$/.test(printer ?? "") ? printed : []),
    ...(previous?.input ?? []),
  ];
}

function startedBy(program: string, args: readonly string[]): string[] {
  const exec = args.findIndex((arg) => /^-exec(dir)?$/.test(arg));
  if (program === "find") return exec < 0 ? [] : args.slice(exec + 1);
  const first = args.findIndex(
    (arg, at) => !arg.startsWith("-") && !/^-[InPLsdu]$/.test(args[at - 1] ?? ""),
  );
  return first < 0 ? [] : args.slice(first);
}
