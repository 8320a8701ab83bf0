// JavaScript's tools of which little has to be known.
import { each, FIXES, FIXES_SAFELY, FORCE_COLOR, REWRITES, type Tool } from "../tool.js";
import { nodeProbe } from "./probe.js";

const FORMATS: Omit<Tool, "name"> = {
  kinds: ["format"],
  docs: "operands",
  check: ["--check", "--list-different"],
  checkWith: "--check",
  fixWith: "",
};
const BUNDLES: Omit<Tool, "name"> = { kinds: ["build"], shortWatch: true, heavy: true };
const LINTS: Omit<Tool, "name"> = {
  kinds: ["lint"],
  ...FIXES_SAFELY,
  colour: FORCE_COLOR,
  searches: true,
};

export const otherNodeTools: Tool[] = [
  {
    name: "oxfmt",
    ...FORMATS,
    stdin: ["--stdin-filepath"],
    takesFiles: true,
    searches: true,
    inputs: async () => (await import("./oxc-inputs.js")).oxfmtInputs,
  },
  { name: "vp fmt", ...FORMATS },
  { name: "sort-package-json", kinds: ["format"], ...REWRITES },
  { name: "standard", ...LINTS },
  { name: "oxlint", ...LINTS, inputs: async () => (await import("./oxc-inputs.js")).oxlintInputs },
  {
    name: "stylelint",
    kinds: ["lint"],
    ...FIXES_SAFELY,
    colour: FORCE_COLOR,
    probe: nodeProbe,
    caches: [".stylelintcache"],
  },
  { name: "knip", kinds: ["lint"], ...FIXES, probe: nodeProbe },
  ...each(
    "semistandard, ts-standard, tslint, next lint, ng lint, expo lint, vp lint, ember-template-lint",
    { kinds: ["lint"], ...FIXES },
  ),
  ...each("publint, attw, size-limit, bundlesize, bundlewatch, es-check, api-extractor run", {
    kinds: ["lint"],
    readsBuild: true,
  }),
  ...each(
    "jshint, madge --circular, depcheck, depcruise, installed-check, lockfile-lint, manypkg check, sherif, syncpack lint, syncpack list-mismatches, ls-lint, npmPkgJsonLint, ts-prune, dpdm, secretlint, solhint, htmlhint, html-validate",
    {
      kinds: ["lint"],
    },
  ),
  { name: "vue-cli-service lint", kinds: ["lint"], check: ["--no-fix"], checkWith: "--no-fix" },
  { name: "check-dts", kinds: ["typecheck"] },
  { name: "tsd", kinds: ["typecheck"], readsBuild: true },
  { name: "svelte-check", kinds: ["typecheck"], heavy: true },
  ...each("tstyche, astro check, nuxi typecheck, nuxt typecheck, flow check, type-coverage", {
    kinds: ["typecheck"],
  }),
  ...each("rollup, webpack, bunchee", BUNDLES),
  {
    name: "rolldown",
    ...BUNDLES,
    inputs: async () => (await import("./rolldown-inputs.js")).rolldownInputs,
  },
  { name: "babel", kinds: ["build"], shortWatch: true },
  ...each("tsup, tsdown, unbuild", { kinds: ["build"], heavy: true }),
  ...each(
    `tshy, zshy, esbuild, swc, microbundle, pkgroll, obuild, mkdist, tsc-alias, svelte-package, ncc build,
    vite build, next build, nuxt build, nuxi build, astro build, ng build, nest build, parcel build, rspack build,
    rsbuild build, rslib build, preconstruct build, react-scripts build, vue-cli-service build`,
    { kinds: ["build"] },
  ),
  ...each("nyc report, nyc check-coverage, nyc merge, c8 report, c8 check-coverage", { kinds: [] }),
  ...each("c8, nyc", {
    kinds: ["test"],
    heavy: true,
    probe: nodeProbe,
    directives: {
      file: /\/\*\s*((istanbul|[cv]8) ignore (file|start)|node:coverage disable)[^*]*\*\//,
      resume: /ignore (stop|end)|node:coverage enable/,
      line: /\/[/*]\s*(istanbul|[cv]8|node:coverage) ignore (next|if|else).*/,
    },
  }),
  ...each(
    "playwright test, cypress run, karma, karmatic, vue-cli-service test:e2e, ember test, testem, nightwatch, playwright-test, ng test, wdio, testcafe, web-test-runner, wtr",
    { kinds: ["test"], needs: "a browser" },
  ),
  { name: "ava", kinds: ["test"], shortWatch: true },
  { name: "tap", kinds: ["test"], caches: [".tap"] },
  ...each(
    "tape, uvu, borp, jasmine, qunit, lab, bun test, vue-cli-service test:unit, craco test, rstest, hardhat test, vp test, react-scripts test, cucumber-js",
    { kinds: ["test"] },
  ),
];
