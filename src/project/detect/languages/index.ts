import type { CheckConfig } from "../../../config/schema.js";
import { programsOf } from "../../../tools/catalog.js";
import type { Kind } from "../../../tools/kinds.js";
import { nodeManager } from "../../../tools/node/managers/index.js";
import type { Call, Unit } from "../model.js";
import { cmake } from "./cmake.js";
import { deno } from "./deno.js";
import { dotnet } from "./dotnet.js";
import { elixir } from "./elixir.js";
import { go } from "./go.js";
import { java } from "./java.js";
import type { Language, Toolset } from "./model.js";
import { php } from "./php.js";
import { python } from "./python.js";
import { ruby } from "./ruby.js";
import { rust } from "./rust.js";

export const LANGUAGES: Language[] = [
  python,
  rust,
  go,
  deno,
  java,
  ruby,
  php,
  dotnet,
  cmake,
  elixir,
];

export function languageOf({ command }: Call): Language | undefined {
  const wrappers = [...new Set(command.wrappers)].map((it) => `${it.split(" ")[0]}`);
  return LANGUAGES.find(({ name, launchers }) =>
    [command.program, ...wrappers].some(
      (it) => programsOf(name).includes(it) || launchers.test(it),
    ),
  );
}

/** Whether the call's words do not tell which language it is for. */
export function isOpaque(call: Call): boolean {
  const plumbing = /^(cd|test|\[|exit|rm|mkdir|cp|set|export|node)$/;
  const { program } = call.command;
  return !call.tool && !languageOf(call) && !plumbing.test(program) && !nodeManager(program);
}

export function withInputs<T extends Omit<CheckConfig, "name">>(
  check: T,
  step: Kind,
  languages: Language[],
): T {
  const all = [check.inputs ?? {}, ...languages.map((language) => language.inputs(step))];
  const entries = (["env", "files", "commands"] as const)
    .map((key) => [key, [...new Set(all.flatMap((inputs) => inputs[key] ?? []))]] as const)
    .filter(([, list]) => list.length > 0);
  return entries.length > 0 ? { ...check, inputs: Object.fromEntries(entries) } : check;
}

/** Adds to one of the repository's own checks what the languages in its folder know about it. */
export function complete(
  check: Omit<CheckConfig, "name">,
  { task, step }: Unit,
  toolsets: Map<Language, Toolset>,
): Omit<CheckConfig, "name"> {
  const called = task.calls.flatMap((call) => languageOf(call) ?? []);
  const possible = task.calls.some(isOpaque) && !task.source.isNode ? toolsets.keys() : [];
  const env = [...toolsets.values()].map((toolset) => toolset.envFor?.(task)).find(Boolean);
  // A script that only rewrites, with the language's one formatter, borrows its check.
  const [language] = called;
  const isPlain = ({ tool, command: { args } }: Call): boolean =>
    tool !== undefined && language?.isPlainFormat?.(tool, args) === true;
  const borrows = !check.run && language && task.calls.every(isPlain);
  const borrowed = borrows && toolsets.get(language)?.offers.find((offer) => offer.step === step);
  return withInputs(
    {
      ...(borrowed && { run: borrowed.run, ...(borrowed.expect && { expect: borrowed.expect }) }),
      ...check,
      ...(env && { env: { ...env, ...check.env } }),
    },
    step,
    [...called, ...possible],
  );
}
