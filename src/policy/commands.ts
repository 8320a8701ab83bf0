import { resolve } from "node:path";
import { patchedFiles } from "../agent/clients/tools.js";
import { builtInForCommand, gitCall } from "./bypass.js";
import { type Invocation, invocationsIn } from "./invocations.js";
import type { Rulebook } from "./rulebook.js";
import { NO_OBJECTION, type Ruling, userRules } from "./rules.js";

export interface CommandFindings {
  /** One for each program and rulebook. */
  rulings: Ruling[];
  /** The absolute paths that it plainly writes. The diff at the stop finds the others. */
  writes: string[];
}

const CHANGE_ALL = /^(rm|rmdir|unlink|mv|tee|touch|truncate|shred|chmod|chown|mkdir)$/;
const CHANGE_LAST = /^(cp|ln|install|rsync)$/;

function writesOf({ program, args, outputs, input }: Invocation): string[] {
  const operands = (words: string[]): string[] => words.filter((word) => /^[^-]/.test(word));
  const has = (option: RegExp): boolean => args.some((arg) => option.test(arg));
  if (CHANGE_ALL.test(program)) return [...outputs, ...operands(args)];
  if (CHANGE_LAST.test(program)) {
    const [target = "", ...sources] = operands(args).reverse();
    const into = sources.map((source) => `${target}/${source.replace(/^.*\//, "")}`);
    return [...outputs, ...(target.endsWith("/") || target === "." ? into : [target])];
  }
  if (/^(sed|perl)$/.test(program) && has(/^(-[a-z]*i|--in-place)/)) {
    return [...outputs, ...operands(args).slice(1)];
  }
  if (program === "find" && has(/^-delete$/)) return [...outputs, ...args.slice(0, 1)];
  if (program === "dd")
    return [...outputs, ...args.flatMap((arg) => arg.match(/(?<=^of=).+/) ?? [])];
  if (program === "apply_patch")
    return patchedFiles([...args, ...input].join("\n")).map(({ path }) => path);
  const git = program === "git" ? gitCall(args) : undefined;
  return git && /^(rm|mv)$/.test(git.subcommand) ? [...outputs, ...operands(git.rest)] : outputs;
}

/** As written, without its wrappers, and for git without the options before its subcommand. */
function spellingsOf({ program, args, words }: Invocation): string[] {
  const git = program === "git" ? gitCall(args) : undefined;
  const plain = git ? [[program, git.subcommand, ...git.rest]] : [];
  return [words, [program, ...args], ...plain].map((spelling) => spelling.join(" "));
}

export function judgeCommand(
  line: string,
  cwd: string,
  books: readonly Rulebook[],
): CommandFindings {
  const invocations = invocationsIn(line, cwd);
  const rulings = books.flatMap(({ rules }) => {
    const own = userRules(rules, "commands");
    return invocations.map((it) => own(spellingsOf(it)) ?? builtInForCommand(it) ?? NO_OBJECTION);
  });
  const writes = invocations.flatMap((it) => writesOf(it).map((path) => resolve(it.cwd, path)));
  return { rulings, writes };
}
