// The repositories of the working day.
//
// `commits` are replayed in order. They follow one another in the project's history, but for those
// that only concern its manifest, its CI or a new version of a tool. All run on one install:
// the manifest of `install.from`, resolved as the registry stood on `install.date`.
//
// A check's `changed` is its form for changed files. There, FILES stands for those that match `glob`.
// With `detected`, the gate gets no steps, since it finds these commands by itself.
//
// `faults` says where each kind of fault is planted, and which command shows it in a fresh clone.

const VITEST_CHANGED = { stop: "--changed", push: "--changed origin/topic" };

const withFlags = (command, { stop, push }) => ({
  stop: `${command} ${stop}`,
  push: `${command} ${push}`,
});

const onFiles = (command, glob) => ({
  ...withFlags(command, { stop: "FILES", push: "FILES" }),
  glob,
});

const TEMPO_VITEST = "TZ=America/New_York vitest run";

export const PROJECTS = {
  tempo: {
    owner: "formkit",
    commits: "33932a1 472155b 0634095 c3c1958 6ae532a 3724166 571561e ce44fb1 856eff2 3a0c77c",
    install: { from: "848da73", date: "2025-12-23" },
    // The web site, which has an install of its own.
    without: ["docs"],
    detected: true,
    checks: [{ name: "test", run: "npm test", changed: withFlags("npm test --", VITEST_CHANGED) }],
    faults: {
      plain: { file: "src/addDay.ts", from: "+ count", to: "- count" },
      shared: { file: "src/iso8601.ts", from: "month > 12", to: "month > 11" },
      deleted: { file: "src/monthDays.ts" },
      ignored: {
        file: "src/addDay.ts",
        hidden: "src/temp/setup.ts",
        line: 'import "./temp/setup"',
      },
      shows: `${TEMPO_VITEST} --bail 1 addDay monthDays iso8601 /date.spec`,
    },
  },
  ufo: {
    owner: "unjs",
    commits: "4d024df 7959de5 3c4b43d 5b87427 31ea74c b83cbea 8515b24 5f95528 7da3795 eb29945",
    install: { from: "b83cbea", date: "2025-04-09" },
    checks: [
      {
        name: "format",
        run: "prettier -c src test",
        changed: onFiles("prettier -c --ignore-unknown", "{src,test}/*"),
      },
      { name: "lint", run: "eslint .", changed: onFiles("eslint", "*.{ts,mjs}") },
      { name: "test", run: "vitest run", changed: withFlags("vitest run", VITEST_CHANGED) },
    ],
    faults: {
      plain: { file: "src/query.ts", from: '.join("&")', to: '.join(";")' },
      data: { file: "test/fixture/toascii.json", from: "xn--a---kp0a", to: "xn--a---kp0b" },
      shared: { file: "src/punycode.ts", from: '"xn--"', to: '"xm--"' },
      deleted: { file: "test/fixture/toascii.json" },
      ignored: {
        file: "src/query.ts",
        hidden: "src/types/setup.ts",
        text: "export const isSetUp = true;\n",
        line: 'import "./types/setup";',
      },
      shows: "vitest run --bail 1 query punycode",
    },
  },
  "fast-uri": {
    owner: "fastify",
    commits: "75486d0 c2d8a17 74e2a4d 2372aa3 1080a30 6e3eb54 4e4ebd8 2642290 3728465 c6a74bf",
    install: { from: "c6a74bf", date: "2026-08-22" },
    checks: [
      { name: "lint", run: "eslint", changed: onFiles("eslint", "*.{js,mjs,ts}") },
      // tape has no way to choose the tests for a change.
      { name: "test", run: "tape test/**/*.js" },
    ],
    faults: {
      plain: { file: "index.js", from: "uriTokens.push('?'", to: "uriTokens.push('&'" },
      data: {
        file: "test/fixtures/uri-js-parse.json",
        from: '"host": "fastify.org"',
        to: '"host": "fastify.dev"',
      },
      shared: { file: "lib/schemes.js", from: "443", to: "444" },
      deleted: { file: "test/fixtures/uri-js-serialize.json" },
      ignored: { file: "lib/utils.js", hidden: "lib/out/setup.js", line: "require('./out/setup')" },
      shows: "tape test/**/*.js",
    },
  },
};
