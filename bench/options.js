// The command line of npm run bench.
import { parseArgs } from "node:util";
import { PROJECTS } from "./day/projects.js";
import { PROJECTS as SUITES } from "./misses/projects.js";
import { PROJECTS as HISTORIES } from "./turns/projects.js";

const PARTS = "day faults hooks checkout output results observing misses turns".split(" ");
const CASES = ["hono", "commander", "plan"];
const SCENES = ["verified", "detected", "docs", "check"];
const PEERS = ["lefthook", "prek"];
const GITHUB = "https://github.com/OWNER/NAME.git";

const USAGE = `Usage: npm run bench -- [flags]

  --parts LIST      Of ${PARTS}. Default: all.
  --projects LIST   Of the day and the faults: ${Object.keys(PROJECTS)}. Default: all.
  --turns N         How many turns are played, of the day or of a history. Default: all.
  --from PATTERN    A URL or path to clone those projects from. Default: ${GITHUB}
  --scenes LIST     Of the hooks: ${SCENES}. Default: all.
  --cases LIST      Of observing: ${CASES}. Default: all.
  --suites LIST     Of the misses: ${Object.keys(SUITES)}. Default: all.
  --seed N          Chooses other faults for the misses. Default: 1.
  --histories LIST  Of the turns: ${Object.keys(HISTORIES)}. Default: all.
  --peers LIST      Of ${PEERS}, or none. Default: all.
  --sizes LIST      Files in the generated repositories. Default: 1000,50000.
  --runs N          Samples of each case. Default: more for quick cases, fewer for slow ones.
  --dir FOLDER      Keeps the repositories and installs for the next run. Default: a temporary one.
  --commander FROM  A URL or path to clone commander.js from. Default: GitHub.
  --hono FROM       The same for hono.
  --commits N       How many of hono's last commits are replayed. Default: 50.`;

function refuse(problem) {
  console.error(`bench: ${problem}\n\n${USAGE}`);
  process.exit(64);
}

function choose(flag, text, known) {
  const chosen = text?.split(",") ?? known;
  const stranger = chosen.find((name) => !known.includes(name));
  if (stranger !== undefined) refuse(`--${flag} does not know "${stranger}".`);
  return known.filter((name) => chosen.includes(name));
}

function count(flag, text) {
  if (!/^[1-9]\d*$/.test(text)) refuse(`--${flag} needs a whole number above 0, not "${text}".`);
  return Number(text);
}

function parse(args) {
  const names = [...USAGE.matchAll(/^ {2}--(\w+)/gm)].map(([, name]) => name);
  const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  try {
    return parseArgs({
      args,
      options: { ...options, help: { type: "boolean" } },
    }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

export function readOptions(args) {
  const flags = parse(args);
  if (flags.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const sizes = (flags.sizes ?? "1000,50000").split(",").map((it) => count("sizes", it));
  return {
    ...flags,
    parts: choose("parts", flags.parts, PARTS),
    projects: choose("projects", flags.projects, Object.keys(PROJECTS)),
    turns: flags.turns === undefined ? undefined : count("turns", flags.turns),
    from: flags.from ?? GITHUB,
    scenes: choose("scenes", flags.scenes, SCENES),
    cases: choose("cases", flags.cases, CASES),
    suites: choose("suites", flags.suites, Object.keys(SUITES)),
    histories: choose("histories", flags.histories, Object.keys(HISTORIES)),
    commits: flags.commits === undefined ? undefined : count("commits", flags.commits),
    peers: flags.peers === "none" ? [] : choose("peers", flags.peers, PEERS),
    sizes: [...new Set(sizes)].sort((a, b) => a - b),
    runs: flags.runs === undefined ? undefined : count("runs", flags.runs),
  };
}
