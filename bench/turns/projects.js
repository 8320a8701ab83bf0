// The repositories whose commits are replayed as an agent's turns.
//
// `turns` commits up to `commit` are replayed, on the install that it would have had on `date`, with
// `tools` added and no file that matches `without`. `config` is the gate's. `source` matches what is
// neither a test nor a setting.

export const PROJECTS = {
  picomatch: {
    owner: "micromatch",
    commit: "4f41a8e",
    date: "2026-08-15",
    turns: 60,
    config: { checks: { lint: true } },
    source: /^(lib\/|index\.js|posix\.js)|\.md$/,
  },
  tempo: {
    owner: "formkit",
    commit: "0eddc7a",
    date: "2025-12-23",
    turns: 50,
    // The web site, which has an install of its own.
    without: /^docs\//,
    source: /^src\/[^/]*$|\.md$/,
  },
  ufo: {
    owner: "unjs",
    commit: "11308c0",
    date: "2026-01-16",
    turns: 25,
    tools: { pnpm: "10" },
    source: /^src\/|\.md$/,
  },
  sqlparse: {
    owner: "andialbrecht",
    commit: "60cdc64",
    turns: 80,
    config: {
      steps: [
        { name: "lint", run: "ruff check --select E9,F sqlparse" },
        { name: "test", run: "python3 -m pytest -q" },
      ],
    },
    source: /^(sqlparse|docs)\/|^(CHANGELOG|AUTHORS|README)/,
  },
  cachetools: {
    owner: "tkem",
    commit: "28d4506",
    turns: 85,
    config: {
      steps: [
        { name: "lint", run: "ruff check --select E4,E7,E9,F --ignore F401 src tests" },
        { name: "test", run: "PYTHONPATH=src python3 -m pytest -q" },
      ],
    },
    source: /^src\/|\.rst$/,
  },
};
