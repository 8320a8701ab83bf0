// Jest. Naming any reporter changes which it picks by itself, so the probe takes each file's result
// where Jest adds it to the total.
import { createRequire } from "node:module";
import { join } from "node:path";
import { CACHE_IS_WATCHED } from "../entry.js";
import { describe, plain, thrownIn } from "./failure.js";
import { type Foreign, openExports, wrap } from "./patch.js";
import { Report, requestedFiles, withdraw } from "./report.js";

function addFile(report: Report, result: Foreign): void {
  const { testFilePath: file, testExecError: error, testResults } = result;
  for (const test of testResults) {
    const name = [...test.ancestorTitles, test.title].join(" > ");
    if (test.status === "failed") {
      const stack = plain(test.failureMessages[0] ?? "");
      const message = stack.split(/\n\s+at /, 1)[0]?.replace(/^Error: /, "") ?? "";
      const told = describe({ message, stack }, { file, line: test.location?.line });
      report.add({ kind: "test", status: "failed", name, id: test.fullName, ...told });
    } else {
      const status = test.status === "passed" ? "passed" : "skipped";
      report.add({
        kind: "test",
        status,
        name,
        file,
        ...(test.invocations > 1 && { flaky: true }),
      });
    }
  }
  if (!error) return;
  const thrown = thrownIn(error.stack || error.message || result.failureMessage);
  const message = thrown.message.trim() || error.message;
  report.add({ kind: "fault", name: "test file", ...describe({ ...thrown, message }, { file }) });
}

function narrow(core: Foreign, config: Foreign, isRequested: (file: string) => boolean): void {
  wrap(core.SearchSource.prototype, "getTestPaths", async (find, args) => {
    const found = await find(...args);
    return { ...found, tests: found.tests.filter(({ path }: Foreign) => isRequested(path)) };
  });
  wrap(config, "readConfigs", async (read, args) => {
    const configs = await read(...args);
    const changes = { passWithNoTests: true, coverageThreshold: undefined };
    return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, ...changes }) };
  });
}

export function probeJest(home: string): void {
  withdraw();
  const cli = createRequire(createRequire(join(home, "package.json")).resolve("jest-cli"));
  const corePath = cli.resolve("@jest/core");
  const require = createRequire(corePath);
  const totals = openExports(require.resolve("@jest/test-result"));
  const core = openExports(corePath);
  let report: Report | undefined;
  wrap(totals, "addResult", (add, args) => {
    report?.guard(() => report && addFile(report, args[1]));
    return add(...args);
  });
  wrap(require("@jest/reporters").CoverageReporter.prototype, "log", (log, args) => {
    const message = /^Jest: (.*(?:threshold|not found).*)/.exec(plain(args[0]))?.[1];
    if (message) report?.add({ kind: "fault", name: "coverage", message });
    return log(...args);
  });
  wrap(core, "runCLI", async (run, args) => {
    const { listTests, showConfig, clearCache } = args[0] ?? {};
    if (!listTests && !showConfig && !clearCache) report = new Report("jest");
    // Its entries outlive a change of what a transformer reads.
    if (report && !(CACHE_IS_WATCHED in process)) args[0] = { ...args[0], cache: false };
    const outcome = await run(...args);
    if (!outcome?.results?.wasInterrupted) report?.finish();
    return outcome;
  });
  const isRequested = requestedFiles();
  if (isRequested) narrow(core, openExports(require.resolve("jest-config")), isRequested);
}
