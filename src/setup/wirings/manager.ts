// Another hook manager runs the gate. Nothing of its own is written.
import { join } from "node:path";
import { hooksFolder } from "../../git/settings.js";
import { quote } from "../../shell/quote.js";
import { isExecutable, readText, uncommented } from "../files.js";
import { GATE_CALL } from "../hook/firing.js";
import { hookWords } from "../hook/launcher.js";
import type { HookManager } from "../hook/managers.js";
import { localInstall, PACKAGE, plugAndPlayFile, type Site } from "../site.js";
import { type Finding, fault, type Wiring } from "../wiring.js";

const LEFTHOOK_SCRIPT = ".lefthook/pre-push/verify-gate.sh";

const INSTALL: Record<HookManager["name"], string> = {
  lefthook: "lefthook install",
  "pre-commit": "pre-commit install --hook-type pre-push",
  prek: "prek install --hook-type pre-push",
  "simple-git-hooks": "npx simple-git-hooks",
};

function gateCommand(site: Site): string {
  const local = localInstall(site)?.replace(/verify-gate$/, ".bin/$&");
  const other = plugAndPlayFile(site) ? `${site.host?.launcher("")} run ${PACKAGE}` : PACKAGE;
  return `${local ? quote(local) : other} ${hookWords(site)}`;
}

function linesToAdd(site: Site, { name, file }: HookManager): string {
  const command = gateCommand(site);
  if (name === "simple-git-hooks") return `  "pre-push": ${JSON.stringify(`${command} "$@"`)}`;
  if (name === "lefthook") {
    // Lefthook skips a command when it sees no pushed files, as after a deletion, but not a script.
    const job = {
      "pre-push": { scripts: { "verify-gate.sh": { runner: "sh", use_stdin: true } } },
    };
    const entry = file.endsWith(".toml")
      ? '  [pre-push.scripts."verify-gate.sh"]\n  runner = "sh"\n  use_stdin = true'
      : file.includes(".json")
        ? `  ${JSON.stringify(job).slice(1, -1)}`
        : "  pre-push:\n    scripts:\n      verify-gate.sh:\n        runner: sh\n        use_stdin: true";
    return `${entry}\nand write ${LEFTHOOK_SCRIPT}, executable:\n  exec ${command} "$@"`;
  }
  const keys = Object.entries({
    id: PACKAGE,
    name: PACKAGE,
    entry: `${command} --pre-commit`,
    language: "system",
    stages: ["pre-push"],
    always_run: true,
    pass_filenames: false,
  }).map(([key, value]) => `${key}${file.endsWith(".toml") ? " =" : ":"} ${JSON.stringify(value)}`);
  return file.endsWith(".toml")
    ? `  [[repos]]\n  repo = "local"\n  [[repos.hooks]]\n  ${keys.join("\n  ")}`
    : `  - repo: local\n    hooks:\n      - ${keys.join("\n        ")}`;
}

function instructions(site: Site, manager: HookManager): string {
  return `Add this to ${manager.file}:\n${linesToAdd(site, manager)}\nThen run: ${INSTALL[manager.name]}`;
}

/** The manager's config, with the script that it names. */
function wiredText({ repo }: Site, { file }: HookManager): string {
  const config = uncommented(readText(join(repo.root, file)));
  const script = config.includes("verify-gate.sh") && readText(join(repo.root, LEFTHOOK_SCRIPT));
  return `${config}\n${uncommented(script || "")}`;
}

function configFlaw(text: string, { name }: HookManager): string | undefined {
  if (!GATE_CALL.test(text)) return "does not run the gate";
  if (/hook pre-push.*\|\|\s*(true|:|exit 0)/.test(text)) return "ignores the gate's failure";
  if (name === "simple-git-hooks") return undefined;
  const needed = name === "lefthook" ? ["use_stdin"] : ["always_run"];
  const lacking = needed.find((key) => !new RegExp(`${key}"?\\s*[:=]\\s*true`).test(text));
  if (lacking) return `does not set ${lacking} for the gate`;
  if (name !== "lefthook" && !text.includes("--pre-commit")) return "does not pass --pre-commit";
  return undefined;
}

function switchedOff({ name }: HookManager): string | undefined {
  const { env } = process;
  if (name === "lefthook") return /^(0|false)$/.test(env.LEFTHOOK ?? "") ? "LEFTHOOK" : undefined;
  if (name !== "simple-git-hooks")
    return ["SKIP", "PREK_SKIP"].find((it) => env[it]?.includes(PACKAGE));
  return env.SKIP_SIMPLE_GIT_HOOKS === "1" ? "SKIP_SIMPLE_GIT_HOOKS" : undefined;
}

export function managerWiring(manager: HookManager): Wiring {
  const { name, file } = manager;
  return {
    name,
    plan: async (site) => {
      if (!configFlaw(wiredText(site, manager), manager)) return { actions: [] };
      const lead = `${name} runs this repository's hooks, so pushes are not gated yet.`;
      return { actions: [], notes: [`${lead} ${instructions(site, manager)}`] };
    },
    undo: async (site) => {
      const wired = GATE_CALL.test(wiredText(site, manager));
      return { actions: [], notes: wired ? [`Take the gate out of ${file} by hand.`] : [] };
    },
    examine: async (site) => {
      const findings: Finding[] = [];
      const flaw = configFlaw(wiredText(site, manager), manager);
      if (flaw) findings.push(fault(`${file} ${flaw}`, instructions(site, manager)));
      const entry = join(await hooksFolder(site.repo.root), "pre-push");
      const sign = name === "simple-git-hooks" ? GATE_CALL : /lefthook|pre-commit|prek/;
      if (!isExecutable(entry) || !sign.test(readText(entry) ?? "")) {
        findings.push(fault(`${name} has not installed a pre-push hook here`, INSTALL[name]));
      }
      const off = switchedOff(manager);
      if (off) findings.push(fault(`${off} in the environment turns the hook off`, `unset ${off}`));
      return findings;
    },
  };
}
