// Where each version of Vitest keeps what the recorder needs.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { around, atExit, before, type Foreign, guard } from "../intercept.js";
import { note, quietly } from "../log.js";

/** A test file in one project. */
export interface Spec {
  path: string;
  pool: string;
  /** It may be the typechecker's after all. */
  isUnsure?: boolean;
  config: Foreign;
  /** Vite's server. */
  vite: Foreign;
  hasPassed(): boolean;
}

export interface Internals {
  projects: Foreign[];
  viteOf(project: Foreign): Foreign;
  /** A project's methods for its global setup. */
  setup: [begin: string, end: string];
  /** The methods that find the files. The last gives those that will run. */
  searches: [owner: Foreign, name: string][];
  specOf(found: Foreign): Spec;
}

/** Called as a run begins. What it returns is called at its end. */
export type OnStart = (vitest: Foreign, internals: Internals) => () => void;

const load = async (path: string): Promise<Foreign[]> =>
  Object.values(await import(pathToFileURL(path).href));

/** Up to version 3, a folder is listed only to look for these names. */
export function noteWorkspaceFile(folder: string): void {
  for (const stem of ["vitest.workspace", "vitest.projects"]) note("resolve", join(folder, stem));
}

const sinceThree = (vitest: Foreign): Internals => ({
  projects: [vitest.getRootProject(), ...vitest.projects],
  viteOf: ({ vite }) => vite,
  setup: ["_initializeGlobalSetup", "_teardownGlobalSetup"],
  searches: [[vitest.specifications, "getRelevantTestSpecifications"]],
  specOf: (found) => ({
    path: found.moduleId,
    pool: found.pool,
    config: found.project.config,
    vite: found.project.vite,
    hasPassed: () => /^(passed|skipped)$/.test(found.testModule?.state()) && found.testModule.ok(),
  }),
});

export async function attachSinceThree(home: string, onStart: OnStart): Promise<void> {
  const chunks = join(home, "dist", "chunks");
  for (const name of quietly(() => readdirSync(chunks))) {
    if (!/^cli-api\..*\.js$/.test(name)) continue;
    const exported = await load(join(chunks, name));
    const main = exported.find((it) => it?.prototype?.getRelevantTestSpecifications);
    if (!main) continue;
    if (main.prototype.resolveWorkspaceConfigPath)
      around(main.prototype, "resolveWorkspaceConfigPath", (call, _, { vite, config }) => {
        noteWorkspaceFile(vite.config.configFile ? dirname(vite.config.configFile) : config.root);
        return quietly(call);
      });
    around(main.prototype, "start", (call, _, vitest) => {
      let end = (): void => {};
      guard(() => (end = onStart(vitest, sinceThree(vitest))));
      return call().finally(() => guard(end));
    });
  }
}

const beforeThree = (vitest: Foreign): Internals => ({
  projects: [vitest.getCoreWorkspaceProject(), ...vitest.projects],
  viteOf: ({ server }) => server,
  setup: ["initializeGlobalSetup", "teardownGlobalSetup"],
  searches: [
    [vitest, "globTestFiles"],
    [vitest, "filterTestsBySource"],
  ],
  specOf(found) {
    const [{ config, server }, path] = found;
    const { browser, poolMatchGlobs, typecheck } = config;
    // Before 2.1 a file's pool is settled later.
    const pool = browser?.enabled ? "browser" : poolMatchGlobs?.length ? "of a glob" : config.pool;
    const isUnsure = !found.pool && typecheck?.enabled;
    // The typechecker gives a file no state unless it fails.
    const isFine = (state: string): boolean =>
      isUnsure ? state !== "fail" : /^(pass|skip|todo)$/.test(state);
    const states = (): string[] =>
      vitest.state.getFiles([path]).map(({ result, mode }: Foreign) => result?.state ?? mode);
    return {
      path,
      pool: found.pool ?? pool,
      config,
      isUnsure,
      vite: server,
      hasPassed: () => states().length > 0 && states().every(isFine),
    };
  },
});

/** These keep their class to themselves, but hand its instance to each reporter before they search. */
export async function attachBeforeThree(home: string, onStart: OnStart): Promise<void> {
  const seen = new WeakSet<object>();
  for (const { prototype } of await load(join(home, "dist", "reporters.js"))) {
    if (!prototype?.onInit) continue;
    before(prototype, "onInit", ([vitest]) => {
      if (!seen.has(vitest)) atExit(onStart(vitest, beforeThree(vitest)));
      seen.add(vitest);
    });
  }
}
