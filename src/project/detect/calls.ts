import type { SimpleCommand } from "../../shell/parse.js";
import { programName, type Unwrapped } from "../../shell/unwrap.js";
import { findTool } from "../../tools/catalog.js";
import type { Kind } from "../../tools/kinds.js";
import { NODE_MANAGER, nodeManager } from "../../tools/node/managers/index.js";
import type { Tool } from "../../tools/tool.js";
import type { Call } from "./model.js";
import { kindOfName, saysDocs } from "./names.js";

const NOISE = /^(echo|printf|true|:|)$/;
const GATE = /^verify(-gate)?$/;
const SERVER =
  /^(nodemon|watch|watchexec|onchange|chokidar|tsc-watch|serve|http-server|webpack-dev-server|cypress open|(vite|next|nuxt|astro|vitest|webpack|tsx|ng|cargo) (dev|serve|start|preview|watch))$/;
/** Other programs than package managers that pass a script's name on to other packages or folders. */
const DELEGATES = /^(turbo|nx|lerna|make|just|grunt|gulp)$/;
/** Wrappers that only find the program. */
const LOCATORS = new RegExp(`^(npx|bunx|env|cross-env|${NODE_MANAGER} (exec|x))$`);
const TAKES_VALUE = /^--(config|ignore-path|log-?level|plugin|cache-(location|strategy)|parser)$/;

const UPDATE_OPTION =
  /^--((test-)?update-?(snapshots?|goldens?)|snapshot-update|force-regen)(=(?!false|none).*)?$/i;
const UPDATE_VARIABLE =
  /^(TAP_SNAPSHOT|UPDATE_(SNAPSHOTS?|EXPECT|GOLDENS?)|SNAPSHOTS?_UPDATE|INSTA_UPDATE)=(?!["']?(0|false|no|none)?["']?$)/;

/** A test that takes whatever it gets as the expected result cannot fail. */
function updatesSnapshots({ program, args, env }: Unwrapped): boolean {
  const own = /^(jest|vitest|ava|playwright|vp)$/.test(program)
    ? /^(-u|--update)$/
    : program === "tap"
      ? /^--snapshot$/
      : undefined;
  return (
    args.some((arg) => UPDATE_OPTION.test(arg) || own?.test(arg)) ||
    env.some((setting) => UPDATE_VARIABLE.test(setting))
  );
}

function roleOf(command: Unwrapped, tool: Tool | undefined): Call["role"] {
  const { program, args } = command;
  if (NOISE.test(program)) return "noise";
  if (updatesSnapshots(command)) return "records";
  const launches = program === "node" || nodeManager(program)?.startsPrograms;
  const launched = launches ? args.find((arg) => arg !== "run") : "";
  if (
    GATE.test(program) ||
    // `node verify` runs the project's own verify.js.
    (program !== "node" && GATE.test(launched ?? "")) ||
    /\.bin\/verify(-gate)?$|verify-gate\/bin\//.test(launched ?? "")
  ) {
    // `init` puts that into the "prepare" script, which a check may run. It starts no check.
    return args.includes("--hooks-only") ? "noise" : "gate";
  }
  const watches = args.some(
    (arg, at) =>
      (/^--watch(All)?(=true)?$/.test(arg) || (arg === "-w" && tool?.shortWatch)) &&
      args[at + 1] !== "false",
  );
  const angular = program === "ng" && args[0] === "test" && !args.some((arg) => /watch/.test(arg));
  const serves =
    SERVER.test(program) ||
    SERVER.test(`${program} ${args[0]}`) ||
    (args.length === 0 && /^(vite|next|nuxt)$/.test(program));
  return watches || angular || serves ? "endless" : "work";
}

function rewrites(tool: Tool, args: string[]): boolean {
  const given = (options: string[] = []): boolean => args.some((arg) => options.includes(arg));
  return tool.write ? given(tool.write) : tool.check !== undefined && !given(tool.check);
}

function operandsTakeDocs(args: string[]): boolean {
  const operands = args.filter(
    (arg, at) => !/^[-!]/.test(arg) && !TAKES_VALUE.test(args[at - 1] ?? ""),
  );
  const onlyCode = (operand: string): boolean => {
    const extensions = /(?<=[^/])\.([\w{}(),|?@+[\]]+)$/.exec(operand)?.[1];
    return extensions !== undefined && !/\b(mdx?|markdown|txt|rst|ya?ml|html)\b/.test(extensions);
  };
  return operands.length === 0 || !operands.every(onlyCode);
}

function delegatedKinds({ program, args }: Unwrapped): Kind[] {
  if (!DELEGATES.test(program) && !nodeManager(program)) return [];
  const scripts = args.filter(
    (arg, at) =>
      /^\w/.test(arg) && !/^(-[CFw]|--(filter|prefix|workspace))$/.test(args[at - 1] ?? ""),
  );
  return [...new Set(scripts.flatMap((script) => kindOfName(script) ?? []))];
}

/** What a command does, as far as its words tell. */
export function describeCall(command: Unwrapped): Call {
  const { program, args, env, wrappers, hasOptions } = command;
  const tool = findTool(program, args);
  const modes = [...(tool?.write ?? []), ...(tool?.check ?? [])];
  const work = args.filter((arg) => !modes.includes(arg));
  const context = wrappers.filter((wrapper) => hasOptions || !LOCATORS.test(wrapper));
  const operands = tool?.name.includes(" ") ? args.slice(1) : args;
  return {
    command,
    key: JSON.stringify([env, context, program, work]),
    tool,
    kinds: tool?.kinds ?? delegatedKinds(command),
    role: roleOf(command, tool),
    writes: tool ? rewrites(tool, args) : args.some((arg) => /^--(fix|write)$/.test(arg)),
    emits: false,
    docs:
      tool?.docs === "operands"
        ? operandsTakeDocs(operands)
        : tool?.docs !== undefined ||
          (tool?.kinds[0] !== "test" && saysDocs([program, ...args].join(" "))),
  };
}

/** A rewriting command in the mode that only checks, where its tool has one. */
export function checkModeOf(command: SimpleCommand, call: Call): string | undefined {
  const { tool } = call;
  const line = [...command.assignments, ...command.words];
  const [, subcommand] = tool?.name.split(" ") ?? [];
  if (tool?.checkAs)
    return line.map(({ text }) => (text === subcommand ? tool.checkAs : text)).join(" ");
  if (tool?.checkWith === undefined) return undefined;
  const start = line.findIndex(({ value }) => programName(value) === call.command.program);
  const dropped = [...(tool.write ?? []), ...(tool.check ?? []), "--write"];
  // ESLint refuses `--fix-type` without `--fix`.
  const kept = line.filter(
    ({ value }, at) =>
      at <= start ||
      !(
        dropped.includes(value) ||
        /^--fix-type/.test(value) ||
        line[at - 1]?.value === "--fix-type"
      ),
  );
  const texts = kept.map(({ text }) => text);
  texts.splice(start + tool.name.split(" ").length, 0, tool.checkWith);
  return texts.filter(Boolean).join(" ");
}

/** Options that forbid a fix, ask for unsafe ones or take the input from elsewhere. */
const NO_FIX = /^--(fix-|unsafe|stdin|suppress-|prune-|emit|output-file|diff$)|^-$/;

/** A checking command in the mode that makes its safe fixes, where its tool has one. */
export function fixModeOf(
  command: SimpleCommand,
  { tool, command: { program } }: Call,
): string | undefined {
  if (tool?.fixWith === undefined) return undefined;
  const line = [...command.assignments, ...command.words];
  const [, subcommand] = tool.name.split(" ");
  const start = line.findIndex(({ value }) => programName(value) === program);
  const end = subcommand
    ? line.findIndex(({ value }, at) => at > start && value === subcommand)
    : start;
  const dropped = [...(tool.check ?? []), "--no-fix"];
  const rest = line.slice(end + 1).filter(({ value }) => !dropped.includes(value));
  if (start < 0 || end < 0 || rest.some(({ value }) => NO_FIX.test(value))) return undefined;
  if (rest.at(-1)?.value === "--") rest.pop();
  const texts = (words: typeof line): string[] => words.map(({ text }) => text);
  const words = [
    ...texts(line.slice(0, end)),
    tool.fixAs ?? line[end]?.text,
    tool.fixWith,
    ...texts(rest),
  ];
  return words.filter(Boolean).join(" ");
}
