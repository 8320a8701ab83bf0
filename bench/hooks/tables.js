// Words the hooks' samples as tables.
import { figure, median, spread, table, verdict } from "../rig/figures.js";
import { GATE } from "../rig/gate.js";
import { ROWS } from "./rows.js";

const files = (size) => size.toLocaleString("en");
const pick = (results, wanted) =>
  results.filter((it) => Object.entries(wanted).every(([key, value]) => it[key] === value));

/** The gate's results at one size, in the order of the rows. */
const gateResults = (results, size) =>
  Object.keys(ROWS).flatMap((row) => pick(results, { row, size, tool: GATE }));

export function sizeTable(results, size, peers) {
  const rows = gateResults(results, size).map(({ row, scene, times }) => {
    const unit = median(pick(results, { size, scene, tool: "node" })[0].times);
    const target = ROWS[row].targets[size];
    const theirs = peers.map((tool) => {
      const [result] = pick(results, { size, row, tool });
      if (result) return spread(result.times, unit);
      return pick(results, { row, tool }).length > 0 ? "too slow to run" : "";
    });
    const met = target ? verdict(target, median(times) / unit <= target) : "";
    return [ROWS[row].title, spread(times, unit), met, ...theirs];
  });
  const ms = (tool) => spread(pick(results, { size, tool }).flatMap(({ times }) => times));
  return [
    `### Hooks, ${files(size)} files`,
    `In multiples of \`node -e 0\`, which took ${ms("node")} ms. \`git status\` took ${ms("git")} ms.`,
    table(["Case", GATE, "Target", ...peers], rows),
  ].join("\n\n");
}

export function growthTable(results, sizes) {
  function growth(wanted, read) {
    const [small, large] = sizes.map((size) => read(pick(results, { ...wanted, size })[0]));
    return { factor: large / small, text: `${figure(small)} → ${figure(large)}` };
  }
  const times = (factor) => `×${figure(factor)}`;
  const cases = gateResults(results, sizes[0]).filter(({ row }) => ROWS[row].targets[1000]);
  const rows = cases.map(({ row, scene }) => [
    ROWS[row].title,
    ...[(it) => median(it.times), (it) => it.megabytes].flatMap((read) => {
      const ours = growth({ row, tool: GATE }, read);
      const git = growth({ scene, tool: "git" }, read);
      return [
        `${ours.text}, ${times(ours.factor)}`,
        verdict(times(git.factor), ours.factor <= git.factor),
      ];
    }),
  ]);
  return [
    `### Growth from ${sizes.map(files).join(" to ")} files`,
    "Each target is the growth of `git status` in the same rounds.",
    table(["Case", "Time, ms", "Target", "Peak memory, MB", "Target"], rows),
  ].join("\n\n");
}
