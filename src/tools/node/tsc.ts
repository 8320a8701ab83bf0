import { each, type Tool } from "../tool.js";
import { nodeProbe } from "./probe.js";
import { noEmit } from "./tsconfig.js";

function projectOf(args: string[]): string | undefined {
  return args.find(
    (arg, at) => /^(-p|--project|-b|--build)$/.test(args[at - 1] ?? "") && !arg.startsWith("-"),
  );
}

export const tsc: Tool[] = each("tsc, tsgo, vue-tsc", {
  kinds: ["typecheck"],
  heavy: true,
  colour: { option: "--pretty" },
  shortWatch: true,
  probe: nodeProbe,
  stream: async () => (await import("./tsc-report.js")).tscReport,
  inputs: async () => (await import("./tsc-inputs.js")).tscInputs,
  config: /^[tj]sconfig.*\.json$/,
  directives: {
    file: /\/\/\/?\s*@ts-nocheck.*/,
    line: /\/[/*][\s*/]*@ts-(ignore|expect-error).*/,
    optIn: /\/\/\s*@ts-check.*/,
  },
  subject: (args) => projectOf(args)?.replace(/^\.\/?|(^|\/)tsconfig\.json$/g, "") ?? "",
  async refine(args, files) {
    const flag = args.findIndex((arg) => /^--noEmit$/i.test(arg));
    if (flag >= 0) return { emits: args[flag + 1] === "false" };
    return { emits: !(await noEmit(files, projectOf(args) ?? ".")) };
  },
});
