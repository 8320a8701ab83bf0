import { type Manifest, textsOf } from "../../config/detect/node/project.js";
import { recordOf } from "../../config/json.js";
import { globMatcher } from "../../glob.js";
import { reachable } from "../../reachable.js";
import { below } from "../files.js";
import { readJson, stringsOf } from "../json.js";
import type { Member, Workspace } from "../members.js";
import type { Engine } from "./engine.js";

/** The targets that plugins infer unless their options name others. */
const INFERRED: [plugin: RegExp, option: string, target: string][] = [
  [/eslint/, "targetName", "lint"],
  [/jest/, "targetName", "test"],
  [/vite|gradle|maven/, "testTargetName", "test"],
];

function inferredTargets(plugins: unknown[]): string[] {
  return plugins.flatMap((entry) => {
    const { plugin = entry, options } = recordOf(entry);
    const given = recordOf(options);
    const named = Object.entries(given).flatMap(([key, value]) =>
      /targetName$/i.test(key) ? [value] : [recordOf(value).targetName],
    );
    const usual = INFERRED.filter(([name, option]) => name.test(`${plugin}`) && !(option in given));
    const typecheck = /js\/typescript/.test(`${plugin}`) && !("typecheck" in given);
    return stringsOf([...named, ...usual.map(([, , target]) => target), typecheck && "typecheck"]);
  });
}

function targetsOf({ manifest, project }: Pick<Member, "manifest" | "project">): string[] {
  const { includedScripts } = recordOf(manifest.nx);
  const scripts = includedScripts ? stringsOf(includedScripts) : textsOf(manifest.scripts).keys();
  return [...scripts, ...Object.keys(recordOf(project.targets))];
}

/** A target's inputs, with the named ones spelt out. Undefined for Nx's default, which is all. */
function inputsOf(config: Manifest, { project }: Member, task: string): unknown[] | undefined {
  const target = recordOf(recordOf(project.targets)[task]);
  const defaults = recordOf(config.targetDefaults);
  const inherited = [defaults[`${target.executor}`] ?? defaults[task]].flat();
  const inputs = target.inputs ?? inherited.map((it) => recordOf(it).inputs).findLast(Boolean);
  if (!Array.isArray(inputs)) return undefined;
  const names: Manifest = {
    default: ["{projectRoot}/**/*"],
    ...recordOf(config.namedInputs),
    ...recordOf(project.namedInputs),
  };
  return [
    ...reachable<unknown>(inputs, (it) => (it === inputs ? inputs : [names[`${it}`] ?? []].flat())),
  ];
}

function isOfDependencies(input: unknown): boolean {
  const { dependencies, projects, dependentTasksOutputFiles } = recordOf(input);
  const asText = typeof input === "string" && input.startsWith("^");
  return (
    asText || Boolean(dependencies || projects === "dependencies" || dependentTasksOutputFiles)
  );
}

export async function findNx(workspace: Workspace): Promise<Engine | undefined> {
  const { all, folder, members, manifest } = workspace;
  const config = await readJson(all, folder, "nx.json");
  const installed = [manifest.dependencies, manifest.devDependencies].flatMap((it) => [
    ...textsOf(it).keys(),
  ]);
  // Lerna keeps its settings in nx.json, and its copy of Nx to itself.
  if (!config || (installed.includes("lerna") && !installed.includes("nx"))) return undefined;
  const plugins = Array.isArray(config.plugins) ? config.plugins : [];
  const inferred = inferredTargets(plugins);
  const project = await readJson(all, folder, "project.json");
  // The root is a project only if it says so.
  const top = targetsOf({
    manifest: project || manifest.nx ? manifest : {},
    project: { ...recordOf(manifest.nx), ...project },
  });
  const {
    analyzeSourceFiles = installed.some((name) => /^@(nx|nrwl)\/(js|workspace)$/.test(name)),
  } = recordOf(recordOf(config.pluginsConfig)["@nx/js"]);

  return {
    name: "nx",
    env: { NX_DAEMON: "false", NX_TUI: "false" },
    tasks: [...new Set([...top, ...members.flatMap(targetsOf), ...inferred])],
    proof: plugins.length > 0 ? "Successfully ran target" : undefined,
    serves: (member, task) => targetsOf(member).includes(task) || inferred.includes(task),
    standsAlone: () => true,
    uses: () => [],
    hashes: (member, task, graph) => {
      const inputs = inputsOf(config, member, task);
      const globs = stringsOf(inputs ?? ["{projectRoot}/**/*"])
        .filter((input) => /^!?\{(project|workspace)Root\}/.test(input))
        .map((it) =>
          it.replace("{projectRoot}", below(folder, member.folder)).replace("{workspaceRoot}", "."),
        );
      const reads = globMatcher(globs, folder);
      const seen = reachable(member, (it) => [
        ...graph.declared(it),
        ...(analyzeSourceFiles ? graph.imported(it) : []),
      ]);
      const follows = inputs?.some(isOfDependencies) ?? true;
      return (path, owner) =>
        reads(path) || Boolean(follows && owner && owner !== member && seen.has(owner));
    },
    calls: ({ tasks, affected, forced, fresh, left }) => {
      // Nx cuts its lists at the first characters, and reads a pattern into the others.
      const paths = affected?.paths.map((path) => below(folder, path));
      const files = paths?.some((path) => /[,"\s]/.test(path)) ? undefined : paths?.join(",");
      const isOdd = (member: Member): boolean => /[,"\s*?[\]{}()!]/.test(member.folder);
      const option = (name: string, list: readonly { folder: string }[]): string[] => {
        const homes = list.map((it) => `directory:${below(folder, it.folder) || "."}`);
        return homes.length > 0 ? [`--${name}=${homes.join(",")}`] : [];
      };
      const call = (command: string, chosen: string[], force = fresh): string[] => [
        ...[command, `--targets=${tasks.join(",")}`, ...chosen, "--output-style=static"],
        ...(force ? ["--skip-nx-cache"] : []),
      ];
      if (forced === "all" || forced.some(isOdd))
        return [call("run-many", option("exclude", left), true)];
      // The root's own targets may read any project, while Nx takes them to read none.
      const blind = [
        ...forced,
        ...(affected && tasks.some((it) => top.includes(it)) ? [{ folder }] : []),
      ];
      const others = option("exclude", [...blind, ...left]);
      return [
        // With `--base`, Nx would ask git, which takes a lock and sees HEAD rather than this content.
        files ? call("affected", [`--files=${files}`, ...others]) : call("run-many", others),
        ...(blind.length > 0 ? [call("run-many", option("projects", blind), true)] : []),
      ];
    },
  };
}
