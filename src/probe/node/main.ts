// Preloaded into every Node process of a check. It finds out which tool it is in, if any.
import { attempt } from "../../util/errors.js";
import { ENGINES, REPORT_FOLDER } from "../entry.js";
import { bypassCache, useNoCache } from "./caches.js";
import { probeEslint } from "./eslint.js";
import { probeJest } from "./jest.js";
import { probeMocha } from "./mocha.js";
import { awaitNodeTest, probeNodeTest } from "./node-test.js";
import { probePrettier } from "./prettier.js";
import { enterScript, Report, realPath, requestedFiles, withdraw } from "./report.js";
import { probeVitest } from "./vitest.js";

/** The package's folder, its name, and the script in it. */
const PACKAGE = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\/(.+)$/;

/** Test runners without a probe, whose tests may run a tool on a faulty fixture. */
const LEFT_ALONE =
  /^(ava|tap|tape|uvu|jasmine|karma|qunit|cypress|playwright|@playwright\/test|react-scripts|verify-gate)$/;

function leaveAlone(name: string): void {
  if (ENGINES.test(name)) delete process.env[REPORT_FOLDER];
  else withdraw();
  // What other tools of the command report is then not all there is.
  new Report(name, [], true).finish();
}

/** A few test files cannot meet the threshold of all. */
function dropThreshold(): void {
  if (!requestedFiles()) return;
  const kept = process.argv.slice(2).filter((arg) => !/^--(check-coverage(=true)?|100)$/.test(arg));
  process.argv.splice(2, Number.POSITIVE_INFINITY, "--check-coverage=false", ...kept);
}

type Probe = [name: string, scripts: RegExp, attach: (home: string) => void];

const PROBES: Probe[] = [
  ["vitest", /^vitest\.mjs$/, probeVitest],
  ["jest", /^bin\//, probeJest],
  ["jest-cli", /^bin\//, probeJest],
  ["mocha", /^(bin\/|lib\/cli\/cli\.js$)/, probeMocha],
  ["eslint", /^bin\//, probeEslint],
  ["prettier", /^bin[/-]/, probePrettier],
  ["c8", /^bin\/c8/, dropThreshold],
  ["nyc", /^bin\/nyc/, dropThreshold],
];

const script = process.argv[1] ? realPath(process.argv[1]).replaceAll("\\", "/") : "";
const [, home = "", name = "", file = ""] = PACKAGE.exec(script) ?? [];

function probe(): void {
  const attach = PROBES.find(([tool, scripts]) => tool === name && scripts.test(file))?.[2];
  if (process.execArgv.includes("--test")) probeNodeTest();
  else if (attach) attach(home);
  else if (ENGINES.test(name) || LEFT_ALONE.test(name)) leaveAlone(name);
  else {
    if (
      !name &&
      script.startsWith(process.cwd().replaceAll("\\", "/")) &&
      !script.includes("/.yarn/")
    )
      enterScript();
    awaitNodeTest();
  }
}

/** With no folder to report in, as in an engine's task. No test is to see the probe. */
function hide(): void {
  if (name === "vitest" && file === "vitest.mjs") probeVitest(home, false);
  if (/^jest(-cli)?$/.test(name)) useNoCache();
  const isRunner = /^(jest(-cli)?|mocha)$/.test(name) || LEFT_ALONE.test(name);
  if (isRunner || process.execArgv.includes("--test")) withdraw();
  // Node 24 hands the options of `node --test` on to its children as arguments.
  const at = process.execArgv.indexOf(`--require=${__filename}`);
  if (at >= 0) process.execArgv.splice(at, 1);
}

if (/^bin[/-]/.test(file)) attempt(() => bypassCache(name, home));
attempt(process.env[REPORT_FOLDER] ? probe : hide);
