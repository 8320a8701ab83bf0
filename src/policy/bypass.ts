// The built-in rules for commands.
import type { Invocation } from "./invocations.js";
import { builtIn, type Ruling } from "./rules.js";

const BYPASS = builtIn(
  "deny",
  "bypassing the hook",
  "It would get round the gate. Fix what fails instead, or tell the person why it cannot be fixed.",
);

const GIT_VALUE_OPTIONS = /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|exec-path))$/;
/** Options after which the next word is someone's text, such as a commit message. */
const TEXT_OPTIONS = /^(-[a-z]*[mF]|-[oeSG]|--(message|file|push-option|grep|author|trailer))$/;

export interface GitCall {
  /** The values of `-c` and `--config-env`. */
  settings: string[];
  subcommand: string;
  rest: string[];
}

export function gitCall(args: readonly string[]): GitCall {
  const settings: string[] = [];
  let at = 0;
  for (let arg = args[at]; arg?.startsWith("-"); arg = args[++at]) {
    const value = GIT_VALUE_OPTIONS.test(arg) ? args[++at] : arg.replace(/^[^=]*=/, "");
    if (/^(-c$|--config-env)/.test(arg)) settings.push(value ?? "");
  }
  return { settings, subcommand: args[at] ?? "", rest: args.slice(at + 1) };
}

/** Git takes any unambiguous start of an option. */
const isNoVerify = (word: string): boolean => /^--no-veri(fy?)?$/.test(word);

function setsHooksAside(key: string, value: string): boolean {
  if (/^alias\./i.test(key)) return /--no-veri|hookspath/i.test(value);
  return key.toLowerCase() === "core.hookspath";
}

function gitBypasses(args: readonly string[]): boolean {
  const { settings, subcommand, rest } = gitCall(args);
  if (settings.some((it) => setsHooksAside(it.replace(/=.*/s, ""), it))) return true;
  if (subcommand === "send-pack") return true;
  if (subcommand === "config") {
    const words = rest.filter((word) => !word.startsWith("-"));
    const at = words.findIndex((word) => setsHooksAside(word, words.join(" ")));
    const removes = rest.some((word) => /^(--)?(unset|remove-section|rename-section)/.test(word));
    return removes ? at >= 0 || words.includes("core") : at >= 0 && at < words.length - 1;
  }
  const end = rest.indexOf("--");
  const options = (end < 0 ? rest : rest.slice(0, end)).filter(
    (_, at) => !TEXT_OPTIONS.test(rest[at - 1] ?? ""),
  );
  if (subcommand === "commit" && options.some((word) => /^-[aeiqsv]*n/.test(word))) return true;
  // An unknown subcommand may be an alias of a hooked one.
  const reads = /^(log|grep|show|diff|help|blame)$/.test(subcommand);
  return !reads && options.some(isNoVerify);
}

function setsBypass(setting: string): boolean {
  return /^((HUSKY|LEFTHOOK)=(0|false)$|VERIFY_SKIP=.|SKIP=.*verify|GIT_CONFIG_(KEY_\d+|PARAMETERS)=.*hookspath)/is.test(
    setting,
  );
}

/** The gate's own arguments, if this starts the gate. */
function gateArguments({ program, args }: Invocation): string[] | undefined {
  const isGate = (word: string): boolean => /(^|[\\/])verify(-gate|\.js)?$/.test(word);
  if (isGate(program)) return args;
  const at = args.findIndex(isGate);
  const launched = /^(node|npm|pnpm|yarn|bun|deno)$/.test(program) && at >= 0;
  return launched ? args.slice(at + 1) : undefined;
}

export function builtInForCommand(invocation: Invocation): Ruling | undefined {
  const { program, args, env, elevated, words } = invocation;
  // PowerShell's way to set a variable.
  const assigned = /^\$env:(\w+)\s*=\s*(.*)/i.exec(words.join(" "))?.slice(1).join("=");
  if ([...env, assigned ?? ""].some(setsBypass)) return BYPASS;
  if (program === "git" && gitBypasses(args)) return BYPASS;
  const gate = gateArguments(invocation);
  if (elevated && (gate || (program === "git" && gitCall(args).subcommand === "push"))) {
    return builtIn(
      "deny",
      "wider rights",
      "The gate runs with the rights that you have, or not at all.",
    );
  }
  const [command, detail] = (gate ?? []).filter(
    (word, at) =>
      !word.startsWith("-") &&
      !/^--(cwd|config|path|command|only|base)$/.test(gate?.[at - 1] ?? ""),
  );
  if (command === "approve") return builtIn("deny", "verify approve", "Only a person may approve.");
  if (command === "hook" && detail === "agent") {
    return builtIn("deny", "gate state", "Only the client calls its own hook.");
  }
  if (command === "uninstall") return builtIn("ask", "gate hooks", "It takes the gate out.");
  return undefined;
}
