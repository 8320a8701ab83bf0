// A new file must pass the repository's own format check.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { execaSync } from "execa";
import { parse } from "jsonc-parser";
import { textsOf } from "../config/detect/node/project.js";
import { commandEnvironment } from "../run/environment.js";
import { hasProgram } from "../system/programs.js";
import { readText } from "./files.js";
import { type Layout, layoutOf } from "./json-edit.js";
import type { Site } from "./site.js";

const WIDTH = 80;

/** How each formatter formats its input as if it were the named file, and writes nothing. */
const FORMATTERS: Record<string, string> = {
  prettier: "--stdin-filepath",
  biome: "format --stdin-file-path",
  dprint: "fmt --stdin",
  oxfmt: "--stdin-filepath",
};

/** JSON as formatters leave it by default: a list of words that fits on its line stays on it. */
export function plainJson(value: unknown, { indent, eol }: Layout): string {
  const expanded = JSON.stringify(value, null, indent);
  const text = expanded.replace(
    /^(.*\[)\n((?:\s*".*",?\n)+)\s*(\],?)$/gm,
    (whole, open: string, items: string, close: string) => {
      const line = open + items.trim().replace(/\n\s*/g, " ") + close;
      return line.replaceAll("\t", "  ").length <= WIDTH ? line : whole;
    },
  );
  return `${text}\n`.replaceAll("\n", eol);
}

/**
 * A new JSON file as the project's formatters would have it, since only they know their rules.
 * `file` is one of our own names, relative to `dir`.
 */
export function formattedJson(
  value: unknown,
  { repo: { root }, host }: Site,
  dir: string,
  file: string,
): string {
  const manifest = host && readText(join(root, host.folder, "package.json"));
  let text = plainJson(value, layoutOf(manifest ?? ""));
  const commands = [text, ...textsOf(host?.manifest.scripts).values()].join("\n");
  const env = commandEnvironment(process.env, root, dir);
  for (const [name, args] of Object.entries(FORMATTERS)) {
    if (!commands.includes(name) || !hasProgram(name, env)) continue;
    const options = { cwd: dir, env, input: text, timeout: 20_000 };
    const { exitCode, stdout } = execaSync(name, [...args.split(" "), file], {
      ...options,
      extendEnv: false,
      reject: false,
      stripFinalNewline: false,
    });
    if (exitCode === 0 && isDeepStrictEqual(parse(stdout), parse(text))) text = stdout;
  }
  return text;
}
