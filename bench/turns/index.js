// How often the stop hook blocks work that a project really took in. Nothing here is timed.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { stop, turnStart } from "../rig/agent.js";
import { table } from "../rig/figures.js";
import { remove } from "../rig/place.js";
import { History } from "./history.js";
import { PROJECTS } from "./projects.js";

function answerTo({ argv: [program, ...args], cwd, env, input }) {
  const { stdout } = spawnSync(program, args, { cwd, env, input, encoding: "utf8" });
  return JSON.parse(stdout || "{}");
}

/** The gate runs a check again only in a private copy, whose folder changes when it is taken. */
function lastUseOfCopy({ home }) {
  const pool = join(home, ".local/state/verify-gate/checkouts");
  const copies = existsSync(pool) ? readdirSync(pool) : [];
  return Math.max(0, ...copies.map((name) => statSync(join(pool, name)).mtimeMs));
}

/** `work` makes the agent's edits. */
export function playTurn(repo, work) {
  answerTo(turnStart(repo));
  work();
  const before = lastUseOfCopy(repo.place);
  const { decision, reason, systemMessage } = answerTo(stop(repo));
  const text = reason ?? systemMessage ?? "";
  return {
    isBlocked: decision === "block",
    isVerified: !decision && !text.includes("NOT verified"),
    ranAgain: lastUseOfCopy(repo.place) > before,
    text,
  };
}

function replay(place, project, { from, turns = project.turns }) {
  const history = new History(place, project);
  const { repo } = history;
  history.setUp(from);
  const commits = history.commits(turns);
  history.edit(project.commit, `${commits[0]}~`);
  repo.commit("Go back");
  return commits.map((commit) => {
    repo.publish();
    const outcome = playTurn(repo, () => history.edit(`${commit}~`, commit));
    const isPlain = history
      .changes(`${commit}~`, commit)
      .every(([, file]) => project.source.test(file));
    console.error(`${project.name}: ${commit} ${JSON.stringify({ ...outcome, isPlain })}`);
    repo.git("add", "--all");
    repo.git("commit", "--quiet", "--allow-empty", "--message", `Replay ${commit}`);
    // Otherwise the next turn would answer for this one too.
    if (!outcome.isVerified) remove(repo.path(".verify"));
    return { ...outcome, isPlain };
  });
}

const hasFailed = ({ text }) => /^Check: /m.test(text);

const COLUMNS = {
  Turns: () => true,
  Verified: (it) => it.isVerified,
  "Blocked by a failing check": (it) => it.isBlocked && hasFailed(it),
  "Blocked for its edits": (it) => it.isBlocked && !hasFailed(it),
  "Let go as not verified": (it) => !it.isVerified && !it.isBlocked,
  "With an extra run": (it) => it.ranAgain,
  "Of those, with no edit of a test or setting": (it) => it.ranAgain && it.isPlain,
};

export function measure(place, options) {
  const rows = options.histories.map((name) => {
    const outcomes = replay(place, { name, ...PROJECTS[name] }, options);
    return [name, ...Object.values(COLUMNS).map((counts) => outcomes.filter(counts).length)];
  });
  return `### Real commits as turns\n\n${table(["Repository", ...Object.keys(COLUMNS)], rows)}`;
}
