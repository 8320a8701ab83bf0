// How long a working day's loop on commander.js keeps someone waiting, with each tool.
import { median, spread, table, verdict } from "../rig/figures.js";
import { GATE } from "../rig/gate.js";
import { MANAGERS } from "../rig/managers.js";
import { inTurn } from "../rig/sample.js";
import { COMMIT, commanderWith } from "./commander.js";
import { MOMENTS, play } from "./loop.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const seconds = (times) => spread(times, 1000);

function report(players, unfiltered) {
  const totals = players.map(({ days }) => days.map(sum));
  const [ours, ...theirs] = totals.map(median);
  const share = (wait) =>
    `${(ours / wait).toFixed(2)}; ${verdict("a third", ours / wait <= 1 / 3)}`;
  const rows = [
    ...MOMENTS.map(({ title }, at) => [
      title,
      ...players.map(({ days }) => seconds(days.map((day) => day[at]))),
    ]),
    ["In all", ...totals.map(seconds)],
    ["The gate's share of that, and the target", "", ...theirs.map(share)],
  ];
  return [
    `### A working day on commander.js at ${COMMIT.slice(0, 8)}`,
    `Seconds of waiting. The peers ${unfiltered ? "have no file filter" : "are told to leave Markdown out"}.`,
    table(["Moment", ...players.map(({ tool }) => tool)], rows),
  ].join("\n\n");
}

export function measure(place, options) {
  const { runs = 3, unfiltered } = options;
  const tools = [GATE, ...options.peers.filter((name) => name in MANAGERS)];
  const players = tools.map((tool) => ({
    tool,
    unfiltered,
    repo: commanderWith(place, tool, options),
    days: [],
  }));
  for (let round = 0; round < runs; round++) {
    for (const { days } of players) days.push([]);
    for (const moment of MOMENTS) {
      console.error(`Day ${round + 1} of ${runs}: ${moment.title}`);
      for (const player of inTurn(players, round)) player.days[round].push(play(moment, player));
    }
  }
  return report(players, unfiltered);
}
