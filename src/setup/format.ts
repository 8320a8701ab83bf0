// A new config must pass the format check that it names.
import { spawnSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import which from "which";
import { CONFIG_NAME } from "../config/load.js";
import { commandEnvironment, pathKey } from "../run/environment.js";
import type { Layout } from "./json-edit.js";

const WIDTH = 80;

/** How each formatter formats its input as if it were the config, and writes no file. */
const FORMATTERS: Record<string, string> = {
  prettier: `--stdin-filepath ${CONFIG_NAME}`,
  biome: `format --stdin-file-path ${CONFIG_NAME}`,
  dprint: `fmt --stdin ${CONFIG_NAME}`,
  oxfmt: `--stdin-filepath ${CONFIG_NAME}`,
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

/** The text as the formatters that `commands` name would have it, since only they know their rules. */
export function formatted(text: string, commands: string, root: string, dir: string): string {
  const env = commandEnvironment(process.env, root, dir);
  for (const [name, args] of Object.entries(FORMATTERS)) {
    if (!commands.includes(name) || !which.sync(name, { path: env[pathKey(env)], nothrow: true }))
      continue;
    const options = { cwd: dir, env, input: text, shell: true, timeout: 20_000 };
    const { status, stdout } = spawnSync(`${name} ${args}`, { ...options, encoding: "utf8" });
    if (status === 0 && isDeepStrictEqual(parse(stdout), parse(text))) text = stdout;
  }
  return text;
}
