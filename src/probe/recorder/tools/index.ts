// Finds out which tool this process is, if any.
import { isMainThread } from "node:worker_threads";
import { currentWork, ignore } from "../log.js";
import { adaptC8, adaptNyc } from "./coverage.js";
import { adaptEsbuild } from "./esbuild.js";
import { adaptJest, adaptJestWorker } from "./jest.js";
import { adaptLauncher } from "./launchers.js";
import {
  adaptBiome,
  adaptEmbeddedEslint,
  adaptLinter,
  adaptOxc,
  adaptTypechecker,
} from "./linters.js";
import { adaptNodeTest } from "./node-test.js";
import { adaptPrettier } from "./prettier.js";
import { adaptRolldown } from "./rolldown.js";
import { runnerAbove } from "./runner.js";
import { adaptTinypool } from "./tinypool.js";
import { adaptVitest } from "./vitest.js";
import { adaptVitestWorker } from "./vitest-worker.js";

/** The package's folder, its name, and the script in it. */
const PACKAGE = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\/(.+)$/;
/** Corepack and Yarn keep their copies outside any `node_modules`. */
const MANAGER = /\/(bin|dist|releases)\/(np[mx]-cli|pnp[mx]|yarn(pkg|-[\d.]+)?|corepack)\.[cm]?js$/;

type Adapter = [name: RegExp, scripts: RegExp, attach: (home: string) => void];

const ADAPTERS: Adapter[] = [
  [/^(npm|pnpm|yarn|corepack|cross-env|npm-run-all2?|concurrently|tsx)$/, /./, adaptLauncher],
  [/^c8$/, /^bin\//, adaptC8],
  [/^nyc$/, /^bin\//, adaptNyc],
  [/^eslint$/, /^bin\//, () => adaptLinter("eslint")],
  [/^standard$/, /^bin\//, () => adaptLinter("standard")],
  [/^xo$/, /^(dist\/)?cli\.js$/, () => adaptLinter("xo")],
  [/^@biomejs\/biome$/, /^bin\//, adaptBiome],
  [/^oxlint$/, /^bin\/oxlint$/, (home) => adaptOxc("oxlint", home)],
  [/^oxfmt$/, /^bin\//, (home) => adaptOxc("oxfmt", home)],
  [/^tsd$/, /^dist\/cli/, () => adaptTypechecker("tsd")],
  [/^typescript$/, /^bin\/tsc$/, () => adaptTypechecker("tsc")],
  [/^@typescript\/native-preview$/, /^bin\//, () => adaptTypechecker("tsgo")],
  [/^vitest$/, /^vitest\.mjs$/, adaptVitest],
  [/^jest(-cli)?$/, /^bin\//, adaptJest],
  [/^prettier$/, /^bin\/prettier\.cjs$/, adaptPrettier],
  [/^(vitest|tinypool|jest-worker)$/, /\/(workers\/|entry\/|processChild)/, adaptWorker],
];

/** Other programs use the same pools. */
function adaptWorker(): void {
  const notes = runnerAbove("vitest");
  if (notes) adaptVitestWorker(notes);
  else if (runnerAbove("jest")) adaptJestWorker();
}

/** `main` is the real path of the process's script. */
export function adapt(main = ""): void {
  adaptEsbuild();
  adaptRolldown();
  adaptTinypool();
  const { NODE_V8_COVERAGE: counts } = process.env;
  if (counts) ignore((path) => path.startsWith(counts));
  if (!currentWork().file) adaptEmbeddedEslint();
  // A tool that a test or a linter starts is part of that.
  if (currentWork().file || currentWork().call) return;
  const script = main.replaceAll("\\", "/");
  const [, home = "", name = "", file = ""] = PACKAGE.exec(script) ?? [];
  if (!isMainThread) adaptWorker();
  else if (process.execArgv.includes("--test")) adaptNodeTest();
  else if (MANAGER.test(script)) adaptLauncher();
  else ADAPTERS.find(([tool, scripts]) => tool.test(name) && scripts.test(file))?.[2](home);
}
