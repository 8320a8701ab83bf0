// The moments of a working day at which someone waits for checks.
import { stop, turnStart } from "../rig/agent.js";
import { GATE, VERIFY } from "../rig/gate.js";
import { peerProgram } from "../rig/install.js";
import { MANAGERS } from "../rig/managers.js";
import { sample } from "../rig/sample.js";
import { STEPS } from "./commander.js";

const CODE = "lib/error.js";
const PROSE = "docs/terminology.md";

function byHand({ repo, tool }) {
  if (tool === GATE) return { argv: [VERIFY] };
  return { argv: [peerProgram(repo.place, tool), ...MANAGERS[tool].byHand] };
}

/** The agent may stop, and any word to the person is that all has passed. */
function saysPassed(answer) {
  const { decision, systemMessage } = JSON.parse(answer || "{}");
  return !decision && (systemMessage?.includes(`${STEPS.length} checks passed`) ?? true);
}

function push(repo, ...flags) {
  const arrived = () =>
    repo.git("ls-remote", "origin", "topic").startsWith(repo.git("rev-parse", "HEAD").trim());
  return { argv: ["git", "push", "--quiet", ...flags], accepts: arrived };
}

export const MOMENTS = [
  {
    title: "The agent stops",
    runsChecks: () => true,
    prepare(player) {
      const { repo, tool } = player;
      repo.branch("topic");
      if (tool === GATE) sample(repo.place, turnStart(repo));
      repo.edit(CODE, `// ${process.hrtime.bigint()}\n`);
      return tool === GATE ? { ...stop(repo), accepts: saysPassed } : byHand(player);
    },
  },
  { title: "A run by hand", runsChecks: ({ tool }) => tool !== GATE, prepare: byHand },
  {
    title: "Push",
    runsChecks: ({ tool }) => tool !== GATE,
    prepare({ repo }) {
      repo.commit("Edit the code");
      return push(repo);
    },
  },
  {
    title: "A prose edit, push",
    runsChecks: ({ tool, unfiltered }) => tool !== GATE && unfiltered,
    gateChecks: 1,
    prepare({ repo }) {
      repo.edit(PROSE, "\nOne more sentence.\n");
      repo.commit("Edit the prose");
      return push(repo);
    },
  },
  {
    title: "A reworded commit, push",
    // The content is what the remote has, so lefthook finds no pushed file and starts nothing.
    runsChecks: ({ tool, unfiltered }) => tool === "prek" && unfiltered,
    prepare({ repo }) {
      repo.git("commit", "--quiet", "--amend", "--message", "Say more");
      return push(repo, "--force-with-lease");
    },
  },
];

/** Plays a moment with one tool, and returns the wait. */
export function play({ title, runsChecks, gateChecks = 0, prepare }, player) {
  const checks = runsChecks(player) ? STEPS.length : player.tool === GATE ? gateChecks : 0;
  const call = { cwd: player.repo.dir, ...prepare(player), checks };
  return sample(player.repo.place, { ...call, label: `${title}, with ${player.tool}` });
}
