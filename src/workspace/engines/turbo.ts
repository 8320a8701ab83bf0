import { type Manifest, textsOf } from "../../config/detect/node/project.js";
import { recordOf } from "../../config/json.js";
import { globMatcher, type Matcher } from "../../glob.js";
import { reachable } from "../../reachable.js";
import { readJson, stringsOf } from "../json.js";
import type { Member, Workspace } from "../members.js";
import type { Engine } from "./engine.js";

/** One member's task. */
interface Job {
  member: Member;
  task: string;
  dependsOn: string[];
  reads: Matcher;
}

async function configIn({ all }: Workspace, folder: string): Promise<Manifest | undefined> {
  return (await readJson(all, folder, "turbo.json")) ?? readJson(all, folder, "turbo.jsonc");
}

function tasksOf(config: Manifest | undefined): Manifest {
  return recordOf(config?.tasks ?? config?.pipeline);
}

function inputMatcher(inputs: string[], folder: string, top: string): Matcher {
  if (inputs.length === 0) return (path) => path.startsWith(`${folder}/`);
  const up = folder.slice(top.length).replace(/^\//, "").replace(/[^/]+/g, "..");
  const globs = inputs.map((it) => it.replace("$TURBO_DEFAULT$", "**").replace("$TURBO_ROOT$", up));
  return globMatcher([...globs, "package.json", "turbo.json"], folder);
}

export async function findTurbo(workspace: Workspace): Promise<Engine | undefined> {
  const { members, folder } = workspace;
  const config = await configIn(workspace, folder);
  if (!config) return undefined;
  const common = tasksOf(config);
  const own = new Map(
    await Promise.all(
      members.map(async (it) => [it, tasksOf(await configIn(workspace, it.folder))] as const),
    ),
  );
  const layers = (member: Member, task: string): unknown[] =>
    [common[`${member.manifest.name}#${task}`] ?? common[task], own.get(member)?.[task]].filter(
      Boolean,
    );
  const definition = (member: Member, task: string): Manifest =>
    Object.assign({}, ...layers(member, task));
  const keys = [common, ...own.values()].flatMap((tasks) => Object.keys(tasks));
  const tasks = [...new Set(keys.map((key) => key.replace(/^.*#/, "")))];
  const byName = new Map(members.map((member) => [member.manifest.name, member]));
  const isAtRoot = (task: string): boolean => `//#${task}` in common;
  const globals = stringsOf(config.globalDependencies);
  const isGlobal = globMatcher(globals, folder);
  const holdsGlobals = members.filter((member) =>
    globals.some((glob) => `/${folder}/${glob}`.includes(`/${member.folder}/`)),
  );

  const jobs = new Map<string, Job>();
  const jobOf = (member: Member, task: string): Job => {
    const key = `${member.folder}#${task}`;
    const { dependsOn, inputs } = definition(member, task);
    const job = jobs.get(key) ?? {
      member,
      task,
      dependsOn: stringsOf(dependsOn),
      reads: inputMatcher(stringsOf(inputs), member.folder, folder),
    };
    jobs.set(key, job);
    return job;
  };
  const foreign = (entry: string): Job[] => {
    const [name, task] = entry.split("#");
    const member = byName.get(name);
    return member && task ? [jobOf(member, task)] : [];
  };

  return {
    name: "turbo",
    env: { TURBO_DAEMON: "false" },
    tasks,
    serves: (member, task) => {
      const { persistent, extends: inherits } = definition(member, task);
      const isDefined = layers(member, task).length > 0 && !persistent && inherits !== false;
      return isDefined && textsOf(member.manifest.scripts).has(task);
    },
    standsAlone: (task) =>
      isAtRoot(task) ||
      stringsOf(recordOf(common[task]).dependsOn).some((it) => !/^(\^|build$)/.test(it)),
    uses: (member) => [
      ...holdsGlobals,
      ...tasks
        .flatMap((task) => stringsOf(definition(member, task).dependsOn).flatMap(foreign))
        .map((job) => job.member),
    ],
    hashes: (member, task, graph) => {
      // A task's key has the keys of the tasks that it depends on in it, and nothing else of theirs.
      const chain = reachable(jobOf(member, task), (job) =>
        job.dependsOn.flatMap((entry) => {
          if (entry.includes("#")) return foreign(entry);
          if (!entry.startsWith("^")) return [jobOf(job.member, entry)];
          return graph.declared(job.member).map((other) => jobOf(other, entry.slice(1)));
        }),
      );
      const involved = [...chain];
      return (path) => isGlobal(path) || involved.some(({ reads }) => reads(path));
    },
    calls: ({ tasks: wanted, affected, forced, fresh, left }) => {
      const filters = (list: readonly Member[], not = ""): string[] =>
        list.map(({ manifest }) => `--filter=${not}${manifest.name}`);
      const call = (chosen: string[], force = fresh): string[] => [
        ...["run", ...wanted, ...chosen],
        ...(force ? ["--force"] : []),
      ];
      const root = wanted.some(isAtRoot) ? ["--filter=//"] : [];
      const chosen = members.filter((member) => !left.includes(member));
      const all = chosen.length < left.length ? [...filters(chosen), ...root] : filters(left, "!");
      if (forced === "all") return [call(all, true)];
      if (!affected && forced.length === 0) return [call(all)];
      const rest = (affected?.members ?? members).filter(
        (it) => ![...forced, ...left].includes(it),
      );
      const trusted = [...filters(rest), ...root];
      return [
        ...(trusted.length > 0 ? [call(trusted)] : []),
        ...(forced.length > 0 ? [call(filters(forced), true)] : []),
      ];
    },
  };
}
