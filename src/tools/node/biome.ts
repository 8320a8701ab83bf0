import { withOperands } from "../arguments.js";
import { each, type Tool } from "../tool.js";

const VALUED =
  /^--(config-path|only|skip|max-diagnostics|diagnostic-level|reporter|colors|since|[\w-]+-(enabled|style|width))$/;

const common: Omit<Tool, "name" | "kinds"> = {
  write: ["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"],
  checkWith: "",
  fixWith: "--write",
  colour: { option: "--colors=force" },
  searches: true,
  docs: "operands",
  inputs: async () => (await import("./biome-inputs.js")).biomeInputs,
  secondCall: async () => (await import("./biome-report.js")).biomeReport,
  rerun: ({ args, files }) => files && withOperands(args, files, VALUED, 1),
  config: /^\.?biome\.jsonc?$/,
  directives: {
    file: /\/\/\s*biome-ignore-(all|start).*|\/\*+\s*biome-ignore-(all|start).*?\*\//,
    resume: /biome-ignore-end/,
    line: /\/[/*]+\s*biome-ignore\s.*/,
  },
  daemon: /^\S*biome __run_server/,
};

export const biome: Tool[] = [
  { name: "biome format", kinds: ["format"], stdin: ["--stdin-file-path"], ...common },
  { name: "biome lint", kinds: ["lint"], ...common },
  ...each("biome check, biome ci", {
    kinds: ["lint", "format"],
    subject: () => "check",
    fixAs: "check",
    ...common,
  }),
];
