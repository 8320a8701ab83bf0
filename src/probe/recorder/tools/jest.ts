// Jest: its crawl, its runner and its workers.
import { CACHE_IS_WATCHED } from "../../entry.js";
import { around, type Foreign, guard, loading, onModule } from "../intercept.js";
import { blind, divert, ignore, indivisible, noteFor, realPath, takes, workFor } from "../log.js";
import { THRESHOLD } from "./coverage.js";
import { beginFile, ignoreCache, isTransforming, watchSandboxes } from "./jest-sandbox.js";
import { announce, isTested, judgeAtExit, ONLY_RELATED, SHARDED, throughout } from "./runner.js";

const hasThreshold = ({ collectCoverage, coverageThreshold }: Foreign): boolean =>
  collectCoverage && Object.keys(coverageThreshold ?? {}).length > 0;

/**
 * Beside the names of files, the crawl decides only what the names of mocks and packages lead to,
 * and those files are inputs of everything.
 */
function watchCrawl({ default: HasteMap }: Foreign): void {
  around(HasteMap, "create", async (call, args) => {
    const [options] = args;
    guard(() => {
      if (options.hasteImplModulePath || options.hasteMapModulePath)
        blind("it names modules by Haste");
      ignoreCache(options.cacheDirectory);
      // Neither `find` nor Watchman would tell in which folders it looked.
      args[0] = { ...options, useWatchman: false, forceNodeFilesystemAPI: true };
    });
    const map = await call();
    guard(() => throughout(map, "build", beginCrawl));
    return map;
  });
}

let crawls = 0;

function beginCrawl(): () => void {
  crawls++;
  divert((look, path) => {
    if (look === "list") noteFor({}, "search", path);
    return true;
  });
  return () => --crawls || divert(isTransforming);
}

function watchRunner({ default: Runner }: Foreign): void {
  const taken = new Map<Foreign, boolean>();
  let hasTeardown = false;
  judgeAtExit((hasFailed) =>
    [...taken].map(([{ path }, passed]) => [realPath(path), passed && !(hasFailed && hasTeardown)]),
  );
  const begin = (args: Foreign[], runner: Foreign): void => {
    const [tests, , options] = args;
    const config = runner._globalConfig;
    if (hasThreshold(config)) indivisible(THRESHOLD);
    if (config.shard) blind(SHARDED);
    if (config.onlyChanged || config.findRelatedTests || config.onlyFailures) blind(ONLY_RELATED);
    hasTeardown ||=
      config.globalTeardown || tests.some((it: Foreign) => it.context.config.globalTeardown);
    args[0] = tests.filter(({ path }: Foreign) => takes(realPath(path)));
    for (const test of args[0]) taken.set(test, false);
    const serial = options.serial || args[0].length === 0;
    args[2] = { ...options, serial };
    runner.on("test-file-start", ([test]: Foreign[]) => {
      if (serial) guard(() => beginFile(test.path, test.context.config));
    });
    runner.on("test-file-failure", () => workFor({}));
    runner.on("test-file-success", ([test, result]: Foreign[]) => {
      workFor({});
      const { numFailingTests, testExecError, failureMessage, testResults } = result;
      // Jest fails a file without tests at a later step.
      taken.set(
        test,
        !(numFailingTests || testExecError || failureMessage) && testResults.length > 0,
      );
    });
  };
  around(Runner.prototype, "runTests", (call, args, runner) => {
    guard(() => begin(args, runner));
    return call();
  });
}

function watchCoverage({ CoverageReporter }: Foreign): void {
  around(CoverageReporter.prototype, "onRunComplete", (call, _, reporter) => {
    if (hasThreshold(reporter._globalConfig)) return call();
    divert(() => true);
    return call().finally(() => divert(isTransforming));
  });
}

export function adaptJest(home: string): void {
  if (!isTested("Jest", home, [29, 30])) return;
  announce("jest");
  Reflect.set(process, CACHE_IS_WATCHED, true);
  watchSandboxes();
  onModule(/\/jest-haste-map\/build\/index\.js$/, watchCrawl);
  onModule(/\/jest-runner\/build\/index\.js$/, watchRunner);
  onModule(/\/@jest\/reporters\/build\/index\.js$/, watchCoverage);
}

export function adaptJestWorker(): void {
  watchSandboxes();
  onModule(/\/jest-runner\/build\/testWorker\.js$/, (exports) => {
    const copy = { ...exports };
    throughout(copy, "worker", ([{ path, config }]) => {
      guard(() => beginFile(path, config));
      return () => workFor({});
    });
    return copy;
  });
  // The test worker loads the crawl's worker too, as a library.
  onModule(/\/jest-haste-map\/build\/worker\.js$/, () => {
    if (!loading.slice(0, -1).some((it) => it.includes("/jest-haste-map/"))) ignore(() => true);
  });
  onModule(/\/@jest\/reporters\/build\/CoverageWorker\.js$/, (exports) => {
    const copy = { ...exports };
    around(copy, "worker", (call, [{ globalConfig }]) => {
      if (!hasThreshold(globalConfig)) divert(() => true);
      return call();
    });
    return copy;
  });
}
