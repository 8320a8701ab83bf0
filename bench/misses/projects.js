// The repositories in which faults are planted, one for each of three runners.
//
// `code` and `data` match the files that get a random edit. `config` lists texts that are added to a
// file, or with three items, what is replaced in it.

export const PROJECTS = {
  sqlparse: {
    owner: "andialbrecht",
    commit: "60cdc64",
    test: "python3 -m pytest -q --ignore tests/test_dos_prevention.py",
    code: /^(sqlparse|tests)\/.*\.py$/,
    data: /^tests\/files\//,
    config: [
      ["pytest.ini", "[pytest]\nfilterwarnings = error\n"],
      ["pytest.ini", "[pytest]\nxfail_strict = true\n"],
      ["pytest.ini", "[pytest]\npython_functions = test get_ sql_ load\n"],
      ["tox.ini", "[pytest]\naddopts = --doctest-modules\n"],
      ["setup.cfg", "[tool:pytest]\nrequired_plugins = absent\n"],
      ["tests/pytest.ini", "[pytest]\nminversion = 99\n"],
      ["pyproject.toml", '\n[tool.pytest.ini_options]\nusefixtures = ["absent"]\n'],
      ["pyproject.toml", '\n[tool.pytest.ini_options]\npython_files = ["*.py"]\n'],
      ["tests/conftest.py", "'files'", "'data'"],
      ["tests/conftest.py", "encoding='utf-8'", "encoding='latin-1'"],
    ],
  },
  ufo: {
    owner: "unjs",
    commit: "11308c0",
    date: "2026-01-16",
    test: "vitest run",
    code: /^(src|test)\/.*\.ts$/,
    data: /^test\/fixture\/.*\.json$/,
    config: [
      ["tsconfig.json", "{", '{ "extends": "./absent.json",'],
      ["test/tsconfig.json", '{ "extends": "./absent.json" }'],
      ["src/tsconfig.json", '{ "compilerOptions": { "verbatimModuleSyntax": true } }'],
      ["src/tsconfig.json", '{ "compilerOptions": { "useDefineForClassFields": false } }'],
      ["vite.config.mjs", 'export default { define: { decodeURIComponent: "String" } };'],
      ["vitest.config.mjs", 'export default { resolve: { alias: { "./punycode": "./url" } } };'],
      ["vitest.config.mjs", 'export default { test: { setupFiles: ["absent.ts"] } };'],
      ["postcss.config.cjs", 'module.exports = { plugins: [require("absent")] };'],
      [".env", "NODE_ENV=production\n"],
    ],
  },
  tapable: {
    owner: "webpack",
    commit: "493ce6a",
    date: "2026-08-15",
    test: "jest --ci",
    code: /^(lib|test)\/[^/]*\.js$/,
    data: /\.snap$/,
    config: [
      [".babelrc.js", "presets", 'plugins: ["absent"], presets'],
      ["babel.config.json", '{ "plugins": ["absent"] }'],
      ["test/.babelrc", '{ "plugins": ["absent"] }'],
      ["test/package.json", '{ "type": "module" }'],
      ["lib/package.json", '{ "type": "module" }'],
      [".browserslistrc", "no such browser\n"],
      ["package.json", '"jest": {', '"jest": { "automock": true,'],
      ["package.json", '"jest": {', '"jest": { "snapshotFormat": { "escapeString": true },'],
      ["jest.config.json", "{}"],
    ],
  },
};
