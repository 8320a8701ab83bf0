// Plays a scene's rounds, with `node -e 0` and `git status` among the cases of each.
import { inTurn, peakMegabytes, sample, weighed } from "../rig/sample.js";

/** A peer that has taken this long in a scene has shown enough, and sits out its other rounds. */
const PEER_BUDGET_MS = 5000;

function yardsticks(gate) {
  const call = (tool, argv, accepts) => ({
    row: "yardstick",
    tool,
    call: () => ({ argv, cwd: gate.dir, accepts }),
  });
  return [
    call("node", ["node", "-e", "0"]),
    call("git", ["git", "status", "--porcelain"], (changes) => changes === ""),
  ];
}

/** Returns `{ row, tool, times, megabytes }` for each case. */
export function playRounds(stage, startRound, { runs, weigh }) {
  const { place } = stage.gate;
  const results = new Map();
  const spent = Object.fromEntries(stage.peers.map((name) => [name, 0]));

  function play(round, peers, take) {
    const cases = [...startRound(peers), ...yardsticks(stage.gate)];
    for (const { row, tool, call } of inTurn(cases, round)) {
      const label = `${tool}, case "${row}", in ${stage.gate.dir}`;
      if (!results.has(label)) results.set(label, { row, tool, times: [] });
      take({ ...call(), label }, results.get(label));
    }
  }

  play(0, [], (call) => sample(place, call));
  for (let round = 0; round < runs; round++) {
    const peers = stage.peers.filter((name) => spent[name] < PEER_BUDGET_MS);
    play(round, peers, (call, { tool, times }) => {
      times.push(sample(place, call));
      if (tool in spent) spent[tool] += times.at(-1);
    });
  }
  if (weigh) {
    play(0, [], (call, result) => {
      sample(place, { ...call, argv: weighed(place, call.argv) });
      result.megabytes = peakMegabytes(place);
    });
  }
  return [...results.values()];
}
