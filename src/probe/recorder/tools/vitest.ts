// Vitest's main process: it finds the files, transforms their modules and judges them.
import { createRequire } from "node:module";
import { dirname, join, resolve, sep } from "node:path";
import { attempt } from "../../../util/errors.js";
import { around, atExit, caller, type Foreign, guard } from "../intercept.js";
import { blind, divert, during, indivisible, noteFor, quietly, realPath, takes } from "../log.js";
import { copiesForChildren } from "../variables.js";
import { THRESHOLD } from "./coverage.js";
import {
  announce,
  isTested,
  judgeAtExit,
  majorOf,
  ONLY_RELATED,
  SHARDED,
  textOf,
  throughout,
} from "./runner.js";
import { noteEnvFile, watchConfigBundles } from "./vite-config.js";
import { ViteModules } from "./vite-modules.js";
import {
  attachBeforeThree,
  attachSinceThree,
  type Internals,
  noteWorkspaceFile,
  type Spec,
} from "./vitest-versions.js";
import type { Load } from "./vitest-worker.js";

const ENV_FILE = /[\\/]\.env[^\\/]*$/;
const LIMITS = /^(lines|functions|branches|statements|100)$/;

function hasThreshold(thresholds: object): boolean {
  return Object.entries(thresholds).some(([key, value]) =>
    value && typeof value === "object" ? hasThreshold(value) : value && LIMITS.test(key),
  );
}

function whyBlind({ config, mode }: Foreign, specs: Spec[]): string | undefined {
  if (mode !== "test") return `it runs Vitest's ${mode} mode`;
  if (config.shard) return SHARDED;
  if (config.changed || config.related || config.cliOptions?.lastFailed) return ONLY_RELATED;
  for (const { pool, config: own, vite: server } of specs) {
    const { experimental, deps, fsModuleCache = experimental?.fsModuleCache } = own;
    if (!/^(forks|threads|vmForks|vmThreads|typescript)$/.test(pool))
      return `it runs tests in the pool ${pool}`;
    if (fsModuleCache) return "it takes modules from Vitest's cache on disk";
    // Version 3 calls the optimizer enabled by default, and gives it nothing to do.
    const isEnabled = Object.values<Foreign>(deps?.optimizer ?? {}).some((it) => it?.enabled);
    const { config: vite } = server;
    const places = [vite, vite.ssr, ...Object.values(vite.environments ?? {})];
    if (isEnabled && places.some((it) => it?.optimizeDeps?.include?.length))
      return "it bundles its dependencies";
  }
  return undefined;
}

function sharesWorker({ pool, config }: Spec, vitest: Foreign): boolean {
  const isShared = ({ isolate, singleFork, singleThread }: Foreign = {}): boolean =>
    isolate === false || singleFork || singleThread;
  const options = [config, config.poolOptions?.[pool], vitest.config.poolOptions?.[pool]];
  return pool.startsWith("vm") || options.some(isShared);
}

/** One call of `start`. */
class Run {
  readonly #modules = new ViteModules();
  readonly #specs: [file: string, spec: Spec][] = [];
  #phase: "search" | "report" | undefined;
  #coverageFolder: string | undefined;
  #isWhole = false;
  #isSpoilt = false;

  constructor(
    private readonly vitest: Foreign,
    private readonly internals: Internals,
    private readonly notes: string,
  ) {}

  begin(): void {
    const { vitest } = this;
    const { projects, viteOf, setup, searches } = this.internals;
    for (const project of new Set(projects)) {
      this.#modules.watch(viteOf(project));
      around(project, setup[0], (call) => this.#modules.share(call));
      // Vitest only logs this failure.
      around(project, setup[1], (call) =>
        call().catch((error: unknown) => {
          this.#isSpoilt = true;
          throw error;
        }),
      );
    }
    for (const [at, [owner, name]] of searches.entries())
      around(owner, name, async (call) => {
        this.#phase = "search";
        let found = await call().finally(() => (this.#phase = undefined));
        if (at === searches.length - 1) guard(() => (found = this.#narrow(found)));
        return found;
      });
    const { enabled, reportsDirectory } = vitest.config.coverage;
    if (enabled) this.#coverageFolder = resolve(vitest.config.root, reportsDirectory) + sep;
    divert((look, path) => {
      if (this.#phase === "report" || this.#isReport(path)) return true;
      if (this.#phase !== "search") this.#modules.take(look, path);
      // It looks for tests in sources each time, whichever files run.
      else if (look === "read") noteFor({ beside: true }, look, path);
      else noteFor({}, look === "list" ? "search" : look, path);
      return true;
    });
    judgeAtExit(() => this.#verdicts());
  }

  end(): void {
    divert((_, path) => this.#isReport(path));
    const loads = new Map<string, string[]>();
    for (const line of textOf(this.notes).split("\n").filter(Boolean)) {
      const [file, id] = JSON.parse(line) as Load;
      loads
        .set(file, loads.get(file) ?? [])
        .get(file)
        ?.push(id);
    }
    this.#modules.tell(loads);
    for (const [file, { path }] of this.#specs) {
      noteFor({ file }, "read", resolve(path));
      if (!loads.has(file) && !this.#isWhole)
        during({ file }, () => blind("it was not seen to run"));
    }
  }

  #isReport(path: string): boolean {
    return this.#coverageFolder !== undefined && (path + sep).startsWith(this.#coverageFolder);
  }

  #keepWhole(why: string): void {
    this.#isWhole = true;
    indivisible(why);
  }

  #watchCoverage(): void {
    const { coverageProvider: provider, config } = this.vitest;
    if (!provider) return;
    if (hasThreshold(config.coverage.thresholds ?? {})) this.#keepWhole(THRESHOLD);
    if (config.coverage.provider === "custom") this.#keepWhole("it judges its own coverage");
    if (this.#isWhole) return;
    for (const name of ["generateCoverage", "reportCoverage"].filter((it) => provider[it]))
      throughout(provider, name, () => {
        this.#phase = "report";
        return () => (this.#phase = undefined);
      });
  }

  #narrow(found: Foreign[]): Foreign[] {
    const { vitest } = this;
    const specs = found.map(this.internals.specOf);
    this.#watchCoverage();
    const why = whyBlind(vitest, specs);
    if (why) {
      blind(why);
      this.#keepWhole(why);
    }
    // The typechecker judges the whole project in one go, so its files always run.
    const tests = specs.filter(({ pool }) => pool !== "typescript");
    if (tests.some((it) => sharesWorker(it, vitest)))
      this.#keepWhole("its test files share a process");
    if (tests.some(({ isUnsure }) => isUnsure)) this.#keepWhole("it checks types among its tests");
    if (vitest.config.experimental?.preParse) this.#keepWhole("an `only` in one file skips others");
    const left = new Set<Spec>();
    for (const spec of tests) {
      const file = realPath(spec.path);
      if (takes(file)) this.#specs.push([file, spec]);
      else left.add(spec);
    }
    if (left.size > 0 && left.size === specs.length) {
      // Only then, since a worker would also pass a file that has no tests.
      vitest.config.passWithNoTests = true;
      const provider = vitest.coverageProvider ?? {};
      provider.generateCoverage = () => undefined;
      provider.reportCoverage = () => provider.cleanAfterRun?.();
    }
    return found.filter((_, at) => !left.has(specs[at] as Spec));
  }

  #verdicts(): [string, boolean][] {
    const { isCancelling, state } = this.vitest;
    // A stray error may be any file's, and a cancelled file counts its other tests as skipped.
    const isSound = !this.#isSpoilt && !isCancelling && state.getUnhandledErrors().length === 0;
    return this.#specs.map(([file, { hasPassed }]) => [file, isSound && hasPassed()]);
  }
}

export function adaptVitest(home: string): void {
  const manifest = join(home, "package.json");
  const vite = attempt(() => quietly(() => createRequire(manifest).resolve("vite/package.json")));
  if (
    !isTested("Vitest", home, [1, 2, 3, 4, 5]) ||
    !isTested("Vite", dirname(vite ?? ""), [5, 6, 7, 8])
  )
    return;
  const isOld = majorOf(home) < 3;
  copiesForChildren();
  watchConfigBundles();
  divert((look, path) => {
    if (look === "read" && ENV_FILE.test(path)) noteEnvFile(path);
    const isForWorkspace =
      look === "list" && isOld && caller()?.getFunctionName() === "getWorkspaceConfigPath";
    if (isForWorkspace) queueMicrotask(() => noteWorkspaceFile(path));
    return isForWorkspace;
  });
  let starts = 0;
  atExit(() => starts === 1 || blind("its Vitest did not run as expected"));
  // By then the user's module loaders are in place.
  setImmediate(() =>
    (isOld ? attachBeforeThree : attachSinceThree)(home, (vitest, internals) => {
      starts++;
      const run = new Run(vitest, internals, announce("vitest"));
      run.begin();
      return () => run.end();
    }).catch(() => {}),
  );
}
