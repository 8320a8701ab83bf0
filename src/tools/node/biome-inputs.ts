// What a call of Biome read.
import { dirname, join, resolve } from "node:path";
import { allFoldersUp } from "../../system/paths.js";
import { isRecord, recordOf } from "../../util/json.js";
import type { InputLister } from "../tool.js";
import { configsOf, judgedFiles } from "./judged-files.js";

const CONFIGS = ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];
/** It writes, picks its files or rules another way, or leaves the work to a daemon. */
const UNLISTED =
  /^--(write|fix|apply.*|suppress|changed|staged|only|watch|use-server|config-path|stdin-file-path|reporter-file|log-file)(=|$)/;
/** The rules of any other domain may follow imports to other files. */
const LOCAL_DOMAINS = /^(react(Native)?|test|next|solid|vue|qwik|svelte|astro|playwright|drizzle)$/;
const MOST_RULES_ASKED = 80;

const isOff = (setting: unknown): boolean =>
  /^(off|none|false)$/.test(`${isRecord(setting) ? setting.level : setting}`);

/** The names of the rules that are turned on. Undefined if some are so by group, or by such a domain. */
function rulesOf(linter: Record<string, unknown>): string[] | undefined {
  const on = (table: unknown): [string, unknown][] =>
    Object.entries(recordOf(table)).filter(
      ([name, setting]) => !isOff(setting) && ![name, setting].includes("recommended"),
    );
  const domains = Object.entries(recordOf(linter.domains)).filter(([, it]) => !isOff(it));
  const groups = on(linter.rules).map(([, group]) => group);
  if (domains.some(([name]) => !LOCAL_DOMAINS.test(name)) || !groups.every(isRecord))
    return undefined;
  return groups.flatMap((group) => on(group).map(([name]) => name));
}

export const biomeInputs: InputLister = async (call) => {
  const { cwd, env, ask } = call;
  const [mode, ...args] = call.args;
  if (env.BIOME_CONFIG_PATH || args.some((it) => UNLISTED.test(it))) return undefined;
  const configs = await configsOf(CONFIGS, undefined, call);
  const parts = [...configs].flatMap(([path, config]) =>
    [config, config.overrides ?? []].flat().map((it) => ({ path, part: recordOf(it) })),
  );
  const lists = mode === "format" ? [] : parts.map(({ part }) => rulesOf(recordOf(part.linter)));
  const rules = new Set(lists.flat());
  if (rules.has(undefined) || rules.size > MOST_RULES_ASKED) return undefined;
  for (const rule of rules) {
    // The first name is the rule's own, and any others are its domains.
    const [own, ...domains] = (await ask(["explain", `${rule}`])).flatMap(
      (line) => /^- Name: (\w+)$/.exec(line)?.[1] ?? [],
    );
    if (!own || !domains.every((it) => LOCAL_DOMAINS.test(it))) return undefined;
  }
  const plugins = parts.flatMap(({ path, part }) =>
    [part.plugins ?? []].flat().map((it) => resolve(dirname(path), `${recordOf(it).path ?? it}`)),
  );
  // A dependency on turbo turns on rules that read its config.
  const turbo = allFoldersUp(cwd).flatMap((it) => [
    join(it, "turbo.json"),
    join(it, "turbo.jsonc"),
  ]);
  return { read: [...(await judgedFiles(args, call)), ...configs.keys(), ...plugins, ...turbo] };
};
