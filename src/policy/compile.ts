import { posix } from "node:path";
import picomatch from "picomatch";
import { isRecord, parseJson } from "../config/json.js";
import type { Project } from "../config/project.js";
import { commandsIn } from "../shell/parse.js";
import { type Peeled, peel } from "../shell/peel.js";
import { attempt } from "../store/store.js";
import { guardedDigest, type Rulebook } from "./rulebook.js";

const MANAGERS = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna|wireit)$/;
const INTERPRETERS =
  /^((ba|da|z)?sh|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|pwsh|source|\.)$/;
const TASK_FILES: Record<string, string[]> = {
  make: ["Makefile", "makefile", "GNUmakefile"],
  just: ["justfile", "Justfile", ".justfile"],
};

/** Follows the checks' commands to the package scripts and script files that they call. */
class Tracer {
  readonly scripts = new Set<string>();
  readonly names = new Map<string, Set<string>>();
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  async follow(line: string, start: string): Promise<void> {
    let dir = start;
    for (const command of commandsIn(line)) {
      const peeled = peel(command);
      const { program, args } = peeled;
      if (program === "cd") dir = posix.join(dir, args[0] ?? "");
      const at = args.findIndex((arg) => /^(-C|--prefix|--dir|--cwd|--directory)$/.test(arg));
      const where = at < 0 ? dir : posix.join(dir, args[at + 1] ?? "");
      for (const name of TASK_FILES[program] ?? []) this.scripts.add(posix.join(where, name));
      if (MANAGERS.test(program) || args.includes("--run")) await this.#followScripts(args, where);
      if (/sh$/.test(program) && args[0] === "-c") await this.follow(args[1] ?? "", dir);
      const written = command.words.at(-args.length - 1)?.value ?? "";
      const file = scriptFile(peeled, written);
      if (file) await this.#followFile(posix.join(dir, file), dir);
    }
  }

  async scriptsIn(dir: string): Promise<Record<string, unknown>> {
    const text = await this.#project.files.read(posix.join(dir, "package.json"));
    const manifest = attempt(() => parseJson(text ?? "", "package.json"));
    return isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  }

  async guard(name: string, dir: string, scripts: Record<string, unknown>): Promise<void> {
    const known = this.namesIn(dir);
    // A pre or post script that is not there yet would run as part of the check once it is.
    for (const hook of [`pre${name}`, name, `post${name}`].filter((it) => !known.has(it))) {
      known.add(hook);
      if (typeof scripts[hook] === "string") await this.follow(scripts[hook], dir);
    }
  }

  namesIn(dir: string): Set<string> {
    const path = posix.join(dir, "package.json");
    const names = this.names.get(path) ?? new Set();
    this.names.set(path, names);
    return names;
  }

  async #followScripts(args: readonly string[], dir: string): Promise<void> {
    const scripts = await this.scriptsIn(dir);
    const words = args.filter((arg) => /^\w/.test(arg)).map((arg) => arg.replace(/^p?npm:/, ""));
    const isCalled = picomatch(words.map((word) => (word === "t" ? "test" : word)));
    for (const name of Object.keys(scripts))
      if (isCalled(name)) await this.guard(name, dir, scripts);
  }

  async #followFile(path: string, dir: string): Promise<void> {
    // The product's own code is what the agent is there to change, even if a check starts it.
    if (this.scripts.has(path) || /(^|\/)(src|lib|node_modules)\/|\.(test|spec)\./.test(path))
      return;
    const text = await this.#project.files.read(path);
    if (text === undefined) return;
    this.scripts.add(path);
    if (/\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text)) await this.follow(text, dir);
  }
}

function scriptFile({ program, args }: Peeled, written: string): string | undefined {
  if (!INTERPRETERS.test(program)) return /^[^/].*\//.test(written) ? written : undefined;
  if (args.some((arg) => /^(--test|--check|-[cmnp]|--eval)$/.test(arg))) return undefined;
  return args.find((arg) => /^[^-/].*(\.\w+|\/\w+)$/.test(arg));
}

export async function compileRulebook(project: Project): Promise<Rulebook> {
  const { folder, config, checks, files } = project;
  const tracer = new Tracer(project);
  for (const { run, fix, cwd } of checks) {
    for (const line of [run, fix]) if (line) await tracer.follow(line, posix.join(folder, cwd));
  }
  const detected = config.steps ? [] : checks.map(({ command }) => command);
  const scripts = await tracer.scriptsIn(folder);
  const own = tracer.namesIn(folder);
  for (const [name, body] of Object.entries(scripts)) {
    // Detection may run a script's pieces without naming the script.
    const pieces = `${body}`.split("&&").map((piece) => piece.trim());
    if (pieces.some((piece) => detected.includes(piece))) await tracer.guard(name, folder, scripts);
    if (/^(prepare|postinstall)$/.test(name) && /husky|verify/.test(`${body}`)) own.add(name);
  }
  const manifests: Rulebook["manifests"] = {};
  for (const [path, names] of tracer.names) {
    manifests[path] = {
      names: [...names],
      digest: guardedDigest(await files.read(path), [...names]),
    };
  }
  const { policy: rules = [], agent } = config;
  return {
    folder,
    rules,
    maxBlocks: agent?.maxBlocks,
    scripts: [...tracer.scripts],
    manifests,
    detected,
  };
}
