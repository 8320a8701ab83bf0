import type { Files } from "../git/files.js";
import type { Kind } from "./kinds.js";
import type { Failed, SecondCall, StreamReport } from "./report.js";

/** The last words of a launcher whose tool never ran, and what they mean. `$1` is the first group. */
export type Absence = [pattern: RegExp, meaning: string];

/** All that the gate knows of a formatter, linter, typechecker, bundler or test runner. */
export interface Tool {
  /** Its program, with the subcommand or option that makes it this tool: "ruff check". */
  name: string;
  /** Whether a call of its program is this tool, where the name cannot say. The first match counts. */
  matches?(args: readonly string[]): boolean;
  /** The program that has to be installed, if its name starts with another: "cargo-deny". */
  program?: string;
  /** Its step, the likeliest first. Empty if it only reports, or works for another machine. */
  kinds: Kind[];
  /** Only for the tools of these languages, whose projects are detected without a package.json. */
  language?:
    | "python"
    | "rust"
    | "go"
    | "deno"
    | "java"
    | "ruby"
    | "php"
    | "dotnet"
    | "c"
    | "elixir";
  /** The docs that it reads: all files, only markup, or what its operands take in. */
  docs?: "all" | "markup" | "operands";
  /** Options that make it rewrite files. */
  write?: string[];
  /** Options that make it check. A tool with these and no `write` rewrites unless given one. */
  check?: string[];
  /** The option, maybe none, that takes the place of `write` to get a failing status on faults. */
  checkWith?: string;
  /** The subcommand that checks what this one rewrites. */
  checkAs?: string;
  /** The options, maybe none, that take the place of `check` to make only its safe fixes. */
  fixWith?: string;
  /** The subcommand that fixes what this one finds. */
  fixAs?: string;
  /** What makes it colour its output in a pipe. */
  colour?: { env?: Record<string, string>; option?: string };
  /** It lists faults and still exits 0. */
  neverFails?: true;
  /** The arguments that make it format its input as if it were the file named next. */
  stdin?: string[];
  /** Each file that it is handed is judged by itself. */
  takesFiles?: true;
  /** With no operand it finds its files in every folder below. */
  searches?: true;
  /** It reads the package as it would be published, so the build comes first. */
  readsBuild?: true;
  /** It brings the project's dependencies up to date before it does its work. */
  installs?: true;
  /** It takes the machine. Test runners do so anyway. */
  heavy?: true;
  /** What it cannot run without, and a fresh clone does not have. */
  needs?: "a browser" | "the nightly toolchain" | "the built package";
  /** How to get the program `$1`, if it is no dependency of a project. Where it is absent, its check is uncovered. */
  install?: string;
  /** It mends what it can as it checks, and then fails. */
  failsOnRewrite?: true;
  /** It takes its files from git's index, and so passes over new ones. */
  readsIndex?: true;
  /** Its arguments in CI, as they do on any machine and for the whole tree. */
  localize?(args: string[]): string[];
  /** Whether `-w` means watch. */
  shortWatch?: true;
  /** Matches the names of its config files. */
  config?: RegExp;
  /** What in a source file keeps it from finding faults there. */
  directives?: Directives;
  /** The source files that may end in their own tests, and where those begin. */
  inlineTests?: { files: RegExp; start: RegExp };
  /** Its config files that may take an import to another file, without their extensions. */
  mapsImports?: string[];
  /** The files and folders that it keeps in a project's folder, and checks before it uses them. */
  caches?: string[];
  /** Matches the command line of a daemon that is meant to outlive it. */
  daemon?: RegExp;
  absence?: Absence;
  /** Adds the variables that load a probe into it, which writes its report. */
  probe?(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv | Promise<NodeJS.ProcessEnv>;
  /** Adds the variables that turn off a cache of its own, which can pass broken code. */
  withoutCache?(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv>;
  /** Loads what reads its report from its output. */
  stream?(): Promise<StreamReport>;
  /** Loads what asks it for its report, after it has failed. */
  secondCall?(): Promise<SecondCall>;
  /** Loads what asks it which files it read, where its program is native and cannot be observed. */
  inputs?(): Promise<InputLister>;
  /** All the arguments, unquoted, with which its program runs just what failed. */
  rerun?(failed: Failed): string[] | undefined;
  /** Matches an argument with which a test runner may rightly run no test. */
  mayRunNoTest?: RegExp;
  /** What a call looks at. Calls of one program with one subject are variants. Default: the name. */
  subject?(args: string[]): string;
  /** What a call does in this package, beyond what its words tell. */
  refine?(args: string[], files: Files, manifest: Record<string, unknown>): Promise<Refinement>;
}

/** Undefined unless the call only read, and just that. Any new file in the project counts too. */
export type InputLister = (call: {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  root: string;
  /** All in the project but installs and caches, by absolute path. */
  files: readonly string[];
  /** Those of them that git does not ignore, and that could be a tool's to check. */
  content(): Promise<string[]>;
  /** The lines that its program prints for these arguments. */
  ask(args: string[]): Promise<string[]>;
}) => Promise<ToolInputs | undefined>;

export interface ToolInputs {
  read: string[];
  stat?: string[];
  resolve?: string[];
  /** The folders that it writes in. It replaces a file there without reading it. */
  outputs?: string[];
}

/** Each matches a whole comment or attribute. */
export interface Directives {
  /** Exempts the rest of the file, or all up to `resume`. */
  file?: RegExp;
  resume?: RegExp;
  line?: RegExp;
  /** Without this it passes over the file. */
  optIn?: RegExp;
}

export interface Refinement {
  docs?: boolean;
  /** A typechecker that also writes compiled output. */
  emits?: boolean;
}

/** Tools that differ in nothing but their names, which have commas between them. */
export function each(names: string, traits: Omit<Tool, "name">): Tool[] {
  return names.split(/,\s+/).map((name) => ({ name, ...traits }));
}

export const FIXES = { write: ["--fix"], checkWith: "" };
/** For a linter whose `--fix` keeps what the code means. */
export const FIXES_SAFELY = { ...FIXES, fixWith: "--fix" };
export const REWRITES = {
  check: ["--check", "--check-only", "--diff"],
  checkWith: "--check",
  fixWith: "",
};
export const FORCE_COLOR = { env: { FORCE_COLOR: "1" } };

/** The names that a JavaScript tool's config may have. */
export function configNames(stem: string): string[] {
  return ["js", "cjs", "mjs", "ts", "cts", "mts", "json"].map((it) => `${stem}.${it}`);
}

/** One program that a command starts. */
export interface ToolCall {
  program: string;
  args: string[];
  /** The programs that start it, such as `uv run`. */
  wrappers: string[];
  /** The `NAME=value` settings in front of it. */
  env?: string[];
  /** Its name in the catalog. */
  tool?: string;
}
