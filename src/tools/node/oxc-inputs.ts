// What a call of oxlint or oxfmt read. Their configs and plugins in JavaScript are observed.
import { dirname, join } from "node:path";
import { textIn } from "../../system/files.js";
import { optionValue } from "../arguments.js";
import type { InputLister } from "../tool.js";
import { configsOf, judgedFiles } from "./judged-files.js";

/** A name with no extension may be a link to a folder. */
const LINTED = /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?)$|[\\/][^./\\]*$/;
/** It writes, serves, or starts a typechecker. */
const UNLISTED = /^--(fix.*|init|lsp|migrate|write|stdin-filepath|type-\w+|\w*-?suppress.*)(=|$)/;
/** In a config, what makes it follow imports to other files. */
const FOLLOWS_IMPORTS = /["'](eslint-plugin-)?import(-x)?["'/]|typeAware|typeCheck/;

const namesFor = (tool: string): string[] => [
  ...["json", "jsonc"].map((it) => `.${tool}rc.${it}`),
  ...["ts", "mts"].map((it) => `${tool}.config.${it}`),
];
const configIn = (args: string[]): string | undefined =>
  optionValue(args, "--config") ?? optionValue(args, "-c");

export const oxlintInputs: InputLister = async (call) => {
  const { args, cwd, ask } = call;
  if (args.some((it) => UNLISTED.test(it))) return undefined;
  const configs = [...(await configsOf(namesFor("oxlint"), configIn(args), call)).keys()];
  // It shows only the config of the folder that it runs in.
  if (configs.some((it) => !/\.jsonc?$/.test(it) && dirname(it) !== cwd)) return undefined;
  const texts = [...(await ask([...args, "--print-config"])), ...configs.map(textIn)];
  if (texts.some((it) => FOLLOWS_IMPORTS.test(`${it}`))) return undefined;
  const judged = await judgedFiles(args, call, LINTED);
  return { read: [...judged, ...configs, join(cwd, "oxlint-suppressions.json")] };
};

export const oxfmtInputs: InputLister = async (call) => {
  const { args } = call;
  const checks = args.some((it) => /^--(check|list-different)$/.test(it));
  if (!checks || args.some((it) => UNLISTED.test(it))) return undefined;
  const configs = await configsOf(namesFor("oxfmt"), configIn(args), call);
  return { read: [...(await judgedFiles(args, call)), ...configs.keys()] };
};
