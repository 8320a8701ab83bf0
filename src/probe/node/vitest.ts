// Vitest. `--reporter` would take the place of the config's reporters, so ours joins the list later.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { attempt } from "../../util/errors.js";
import type { Place } from "../entry.js";
import { describe, plain, thrownOf } from "./failure.js";
import { type Foreign, wrap } from "./patch.js";
import { Report, requestedFiles, withdraw } from "./report.js";

function told(error: Foreign, own: Place): Place & { message: string } {
  const frames = error?.stacks?.length > 0 ? error.stacks : undefined;
  return describe({ ...thrownOf(error), frames }, own);
}

function addTask(report: Report, task: Foreign, file: string, names: string[]): void {
  const { state, errors = [], retryCount } = task.result ?? {};
  const name = names.join(" > ");
  const own = { file, ...task.location };
  if (task.tasks) {
    if (state === "fail")
      for (const error of errors)
        report.add({ kind: "fault", name: name || "test file", ...told(error, own) });
    for (const child of task.tasks) addTask(report, child, file, [...names, child.name]);
  } else if (state === "fail") {
    const id = names.join(" ");
    report.add({ kind: "test", status: "failed", name, id, ...told(errors[0], own) });
  } else {
    const status = state === "pass" ? "passed" : "skipped";
    report.add({ kind: "test", status, name, file, ...(retryCount > 0 && { flaky: true }) });
  }
}

function addReporter(vitest: Foreign): void {
  const report = new Report("vitest");
  const seen = new WeakSet<object>();
  const addFile = (file: Foreign): void => {
    if (!seen.has(file)) addTask(report, file, file.filepath, []);
    seen.add(file);
  };
  let hasEnded = false;
  const end = (files: Foreign[], errors: Foreign[], isCut: boolean): void => {
    if (hasEnded) return;
    hasEnded = true;
    files.forEach(addFile);
    for (const error of errors) {
      const own = { file: error?.VITEST_TEST_PATH };
      report.add({ kind: "fault", name: "unhandled error", ...told(error, own) });
    }
    if (!isCut) report.finish();
  };
  // With `bail`, tests that might have failed never run.
  const isCut = (): boolean => vitest.isCancelling === true;
  vitest.reporters.push({
    onTestModuleEnd: (module: Foreign) => report.guard(() => addFile(module.task)),
    onTestRunEnd: (modules: Foreign[], errors: Foreign[]) =>
      report.guard(() =>
        end(
          modules.map(({ task }) => task),
          errors,
          isCut(),
        ),
      ),
    // Up to version 2.
    onFinished: (files = [], errors = []) => report.guard(() => end(files, errors, isCut())),
  });
  wrap(vitest.logger, "error", (log, args) => {
    report.guard(() => {
      const message = /^ERROR: (.*(?:threshold|exceed).*)/.exec(plain(args[0]))?.[1];
      if (message) report.add({ kind: "fault", name: "coverage", message });
    });
    return log(...args);
  });
}

function narrow(vitest: Foreign, isRequested: (file: string) => boolean): void {
  for (const options of [vitest.config.coverage, vitest.coverageProvider?.options])
    if (options) options.thresholds = undefined;
  if (!vitest.specifications) return;
  wrap(vitest.specifications, "getRelevantTestSpecifications", async (find, args) => {
    const kept = (await find(...args)).filter(({ moduleId }: Foreign) => isRequested(moduleId));
    // Workers get this setting too, and would then pass a file that has no test.
    if (kept.length === 0) vitest.config.passWithNoTests = true;
    return kept;
  });
}

/** It keeps where a module's imports led, and so passes code that fails without it. */
function bypassModuleCache(vitest: Foreign): void {
  const cache = vitest._fsCache ?? vitest.cache?._modules;
  if (cache) Object.assign(cache, { generateCachePath: () => null, getCacheRoot: () => null });
}

async function load(path: string): Promise<Foreign> {
  return import(pathToFileURL(path).href);
}

async function attach(home: string, reports: boolean): Promise<void> {
  const isRequested = reports ? requestedFiles() : undefined;
  let isJoined = false;
  const enlist = (vitest: Foreign): void => {
    if (!reports || isJoined || vitest.mode === "benchmark") return;
    isJoined = true;
    addReporter(vitest);
    if (isRequested) narrow(vitest, isRequested);
  };
  const chunks = join(home, "dist", "chunks");
  for (const name of attempt(() => readdirSync(chunks)) ?? []) {
    if (!/^cli-api\..*\.js$/.test(name)) continue;
    const exported: Foreign[] = Object.values(await load(join(chunks, name)));
    const main = exported.find((it) => it?.prototype?.getRelevantTestSpecifications);
    if (!main) continue;
    wrap(main.prototype, "start", (start, args, vitest) => {
      attempt(() => bypassModuleCache(vitest));
      attempt(() => enlist(vitest));
      return start(...args);
    });
    return;
  }
  // Versions 1 and 2 keep their class to themselves, but hand its instance to the sequencer.
  const { BaseSequencer } = await load(join(home, "dist", "node.js"));
  wrap(BaseSequencer.prototype, "sort", (sort, [files], { ctx }) => {
    attempt(() => enlist(ctx));
    return sort(isRequested ? files.filter((it: Foreign) => isRequested(it[1])) : files);
  });
}

/** Unless it `reports`, it only keeps the module cache out of use. */
export function probeVitest(home: string, reports = true): void {
  withdraw();
  // By then the user's module loaders are in place.
  setImmediate(() => attach(home, reports).catch(() => {}));
}
