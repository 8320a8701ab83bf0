// What a shell does with a line besides starting programs, since a shell cannot be observed.
import { readdirSync } from "node:fs";
import { dirname, isAbsolute, join, parse as parsePath, resolve } from "node:path";
import picomatch from "picomatch";
import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { programName } from "../shell/unwrap.js";
import { findTool } from "../tools/catalog.js";
import { attempt } from "../util/errors.js";
import { type Change, effectsOf } from "./file-commands.js";
import type { Access } from "./trace.js";

export interface Line {
  programs: { argv: string[]; cwd: string }[];
  looks: [Access, string][];
  /** `isFirst`: it is certain to come before all else in the line. */
  changes: (Change & { isFirst?: boolean })[];
  variables: string[];
  blind?: string;
}

const PLAIN =
  /^(Script|Statement|AndOr|Pipeline|Negation|If|Elif|BraceGroup|CompoundList|Redirected|Word|Literal|Glob|BraceExpansion|(Single|Double|AnsiC)Quoted|Assignment|FileDescriptor|Here\w+|Default)$/;
const HARMLESS = /^(echo|printf|true|false|:|exit|export|unset|set|pwd|sleep|wait)$/;
const MAGIC = /[*?[]/;

function has(node: SyntaxNode, type: RegExp): boolean {
  let isFound = type.test(node.type);
  forEachChild(node, (child) => {
    isFound ||= has(child, type);
  });
  return isFound;
}

const isComputed = (word: SyntaxNode): boolean =>
  has(word, /Expansion$|Glob$/) || (word as Word).text.startsWith("~");

/** Returns the paths that it stands for now. */
function noteGlob(line: Line, pattern: string, cwd: string, access: Access): string[] {
  const top = isAbsolute(pattern) ? parsePath(pattern).root : "";
  let paths = [top || cwd];
  for (const part of pattern.slice(top.length).split("/").filter(Boolean)) {
    const matches = MAGIC.test(part) ? picomatch(part, { dot: true }) : undefined;
    paths = paths.flatMap((folder) => {
      if (!matches) {
        line.looks.push(["stat", join(folder, part)]);
        return join(folder, part);
      }
      line.looks.push([access, folder]);
      const names = attempt(() => readdirSync(folder)) ?? [];
      return names.filter((name) => matches(name)).map((name) => join(folder, name));
    });
  }
  return paths;
}

function startsKnownTool(argv: string[]): boolean {
  return argv.some((word, at) => {
    const tool = findTool(programName(word), argv.slice(at + 1));
    return tool?.searches || tool?.kinds.includes("test");
  });
}

export function readShellLine(text: string, start: string): Line {
  const line: Line = { programs: [], looks: [], changes: [], variables: [] };
  const giveUp = (what: string): void => {
    line.blind ??= `its shell line has ${what}`;
  };
  let cwd = start;
  /** Nothing has run that could look at a file, or decide what follows. */
  let isAtStart = true;
  const pathIn = (word: SyntaxNode): string => {
    if (isComputed(word)) giveUp(`the path ${(word as Word).text}`);
    return resolve(cwd, (word as Word).value);
  };

  function command({ name, args }: Command, isCertain: boolean): void {
    const wasFirst = isAtStart;
    isAtStart = false;
    const words = [...(name ? [name] : []), ...args];
    const values = words.map((it) => (it.type === "Word" ? it.value : it.text));
    const access = startsKnownTool(values) ? "search" : "list";
    const matches = new Map<SyntaxNode, string[]>();
    for (const word of words) {
      if (word.type !== "Word" || !has(word, /^Glob$/)) continue;
      if (has(word, /Expansion$/) || word.text.startsWith("~")) giveUp(`the pattern ${word.text}`);
      matches.set(word, noteGlob(line, word.value, cwd, access));
    }
    let at = 0;
    while (/^(exec|env)$/.test(values[at] ?? "") || (at && /^\w+=/.test(values[at] ?? ""))) at++;
    const [program, ...operands] = words.slice(at);
    const value = values[at] ?? "";
    if (!program || HARMLESS.test(value)) return;
    if (isComputed(program)) giveUp(`the program ${program.text}`);
    else if (value === "cd") {
      if (!isCertain || !operands[0] || operands.length > 1 || values[at + 1] === "-")
        giveUp("a cd that cannot be followed");
      else cwd = pathIn(operands[0]);
      line.looks.push(["stat", cwd]);
    } else if (value === "test" || value === "[") {
      for (const [index, word] of operands.entries())
        if (/^-[^nz]$/.test(values[at + index] ?? "")) line.looks.push(["read", pathIn(word)]);
      if (values.some((it) => /^-(nt|ot|ef)$/.test(it))) giveUp("a comparison of files");
    } else {
      const argv = values.slice(at);
      const pathsOf = (index: number): string[] => {
        const word = words[at + index] as SyntaxNode;
        return matches.get(word) ?? [pathIn(word)];
      };
      const effects = effectsOf(argv, pathsOf);
      if (!effects) line.programs.push({ argv, cwd });
      const isFirst = isCertain && wasFirst && line.looks.length === 0;
      isAtStart = isFirst && effects !== undefined;
      line.looks.push(...(effects?.looks ?? []));
      line.changes.push(...(effects?.changes ?? []).map((it) => ({ ...it, isFirst })));
    }
  }

  function visit(node: SyntaxNode, isCertain: boolean): void {
    const outer = cwd;
    const branches =
      /^(If|Pipeline)$/.test(node.type) ||
      (node.type === "AndOr" && node.operators.includes("||")) ||
      (node.type === "Statement" && Boolean(node.background));
    forEachChild(node, (child) => visit(child, isCertain && !branches));
    if (node.type === "Command") command(node, isCertain);
    else if (node.type === "Subshell") cwd = outer;
    else if (node.type === "SimpleExpansion" || node.type === "ParameterExpansion")
      line.variables.push(...(/[A-Za-z_]\w*/.exec(node.text) ?? []));
    else if (node.type === "Redirect") {
      if (!node.target || (node.operator.endsWith("&") && /^(\d+|-)$/.test(node.target.value)))
        return;
      if (node.operator.includes("<")) line.looks.push(["read", pathIn(node.target)]);
      if (!node.operator.includes(">")) return;
      line.changes.push({ path: pathIn(node.target) });
      line.looks.push(["stat", dirname(pathIn(node.target))]);
    } else if (!PLAIN.test(node.type)) giveUp(text.slice(node.pos, node.end).slice(0, 40));
  }

  const script = parse(text);
  if (script.errors?.length) giveUp("a syntax error");
  if (/(^|[\s;&|(])(CD)?PATH=/.test(text)) giveUp("a PATH of its own");
  visit(script, true);
  return line;
}
