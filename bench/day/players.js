// The gate and its peers: how each is set up, and what it runs at a stop and by hand.
import { delimiter } from "node:path";
import { stringify } from "yaml";
import { stop } from "../rig/agent.js";
import { GATE, setUpGate, VERIFY } from "../rig/gate.js";
import { peerProgram } from "../rig/install.js";
import { installManager, lefthookJob, MANAGERS } from "../rig/managers.js";
import { cloneFor } from "./clones.js";

const UNCOMMITTED = "git ls-files --modified --others --exclude-standard";

/** The agent may stop, and the person is not told that anything is left unverified. */
function saysPassed(answer) {
  const { decision, systemMessage = "" } = JSON.parse(answer || "{}");
  return !decision && !systemMessage.includes("NOT verified");
}

const peer = (repo, name, ...args) => ({ argv: [peerProgram(repo.place, name), ...args] });

/** `stop` is a hook for an agent's stop, which goes by the files that are not yet committed. */
function setUpLefthook(repo, jobsFor) {
  const hooks = {
    stop: { parallel: true, files: UNCOMMITTED, jobs: jobsFor("stop", "{files}") },
    "pre-push": { parallel: true, jobs: jobsFor("push", "{push_files}") },
  };
  repo.write("lefthook.yml", stringify(hooks));
  installManager(repo, "lefthook");
}

const PLAYERS = {
  [GATE]: {
    setUp(repo, { checks, detected }) {
      setUpGate(repo, detected ? {} : { steps: checks.map(({ name, run }) => ({ name, run })) });
    },
    atStop: (repo) => ({ ...stop(repo), accepts: saysPassed }),
    byHand: () => ({ argv: [VERIFY] }),
  },
  lefthook: {
    setUp: (repo, { checks }) => setUpLefthook(repo, () => checks.map(lefthookJob)),
    atStop: (repo) => peer(repo, "lefthook", "run", "stop"),
  },
  prek: {
    setUp(repo, { checks }) {
      MANAGERS.prek.configure(repo, checks);
      installManager(repo, "prek");
    },
    atStop: (repo, files) =>
      peer(repo, "prek", "run", "--hook-stage", "pre-push", "--files", ...files),
  },
  "lefthook-changed": {
    setUp(repo, { checks }) {
      setUpLefthook(repo, (hook, files) =>
        checks.map(({ changed, ...check }) => ({
          ...lefthookJob(check),
          ...(changed && { run: changed[hook].replace("FILES", files), glob: changed.glob }),
        })),
      );
    },
    atStop: (repo) => peer(repo, "lefthook", "run", "stop"),
  },
};

const playerNames = ({ peers }) =>
  Object.keys(PLAYERS).filter((name) => name === GATE || peers.includes(name.split("-")[0]));

/** With the project's programs on the PATH, so that no peer pays for `npx`. */
export function withPrograms({ place, dir }) {
  return { ...place.env, PATH: [`${dir}/node_modules/.bin`, place.env.PATH].join(delimiter) };
}

/** Each in a clone of its own, on a branch that the remote has. */
export function setUpPlayers(place, project, options) {
  return playerNames(options).map((name) => {
    const { repo, replay } = cloneFor(place, project, name, options.from);
    PLAYERS[name].setUp(repo, project);
    repo.commit("Set up");
    repo.publish();
    repo.branch("topic");
    const env = name === GATE ? place.env : withPrograms(repo);
    // By hand a peer does what it does at a stop, which is the least that it can run.
    return { byHand: PLAYERS[name].atStop, ...PLAYERS[name], name, repo, replay, env };
  });
}
