import type { Files } from "../../git/files.js";
import type { Peeled } from "../../shell/peel.js";
import { quote } from "../../shell/quote.js";
import { type Makefile, parseMakefile } from "./makefile.js";
import type { Recipe, Reference, Source } from "./model.js";

/** A recipe line as the shell gets it, as far as the Makefile's plain variables tell. */
function expand(line: string, variables: Map<string, string>, depth = 0): string {
  return line.replace(/\$(?:\$|[({]([\w.-]+)[)}]|\((?=shell )shell )/g, (match, name?: string) => {
    if (match === "$$") return "$";
    if (!name) return "$(";
    const value = variables.get(name);
    return value === undefined || depth > 8 ? `\${${name}}` : expand(value, variables, depth + 1);
  });
}

function recipeOf(name: string, { rules, variables, altersShell }: Makefile): Recipe | undefined {
  const rule = rules.get(name);
  if (!rule) return undefined;
  const command = `make ${quote(name)}`;
  const before = rule.prerequisites.filter((other) => rules.has(other));
  const spoken = rule.lines.filter((line) => !/^\$[({](info|warning) /.test(line));
  const lines = spoken.map((line) =>
    expand(line.replace(/^[@+\s]*-[@+\s]*(.*)/s, "$1 || true").replace(/^[@+\s]+/, ""), variables),
  );
  const hidden = before.length < rule.prerequisites.length;
  const onlyMake = spoken.every((line) => /^[@+\s]*(\$[({]MAKE[)}] [^$]*$|echo )/.test(line));
  const usesVariables = spoken.some((line) =>
    line.replace(/\$\$|\$[({]MAKE[)}]/g, "").includes("$"),
  );
  const portable = onlyMake || !(altersShell || usesVariables);
  return {
    command,
    before,
    after: [],
    // Work that this file does not spell out is still work.
    lines: hidden && lines.length === 0 ? [command] : lines,
    splittable: portable && !hidden && !rule.conditional && !rule.hasVariables,
  };
}

function references({ program, args }: Peeled, { rules }: Makefile): Reference | undefined {
  if (program !== "make") return undefined;
  const words = args.filter((arg) => !/^(-s|--silent|--no-print-directory|-j\d*)$/.test(arg));
  const names = words.filter((word) => !/^\w+=/.test(word));
  if (names.length === 0 || !names.every((name) => rules.has(name))) return undefined;
  return { names, args: [], plain: names.length === words.length };
}

/** The targets of the Makefile. */
export async function makefile(files: Files): Promise<Source | undefined> {
  const texts = await Promise.all(
    ["GNUmakefile", "makefile", "Makefile"].map((name) => files.read(name)),
  );
  const text = texts.find((candidate) => candidate !== undefined);
  if (text === undefined) return undefined;
  const parsed = await parseMakefile(text, files);
  return {
    names: [...parsed.rules.keys()].filter((name) => /^\w[\w-]*$/.test(name)),
    recipe: (name) => recipeOf(name, parsed),
    references: (command) => references(command, parsed),
    standalone: (piece) => piece,
  };
}
