// What the hooks cost, on generated repositories of each size.
import { setUpGate } from "../rig/gate.js";
import { TALLY } from "../rig/sample.js";
import { generated } from "./generate.js";
import { setUpPeers } from "./peers.js";
import { playRounds } from "./rounds.js";
import { SCENES } from "./scenes.js";
import { sizeTable } from "./tables.js";

const usualRuns = (size) => (size <= 10_000 ? 15 : size <= 100_000 ? 7 : 3);

async function setStage(place, size, withPeers) {
  const gate = await generated(place, "gate", size);
  gate.write("package.json", { name: "generated", private: true });
  setUpGate(gate, { steps: [{ name: "test", run: TALLY }] });
  const shared = withPeers ? await generated(place, "peers", size) : undefined;
  const use = shared && setUpPeers(shared);
  const repos = shared ? [gate, shared] : [gate];
  for (const repo of repos) {
    repo.commit("Set up");
    repo.git("branch", "--force", "set-up");
  }
  return { gate, shared, use, repos };
}

function startOver(repo) {
  repo.git("checkout", "--quiet", "-B", "main", "set-up");
  repo.publish();
  repo.branch("topic");
}

export async function* measure(place, { sizes, scenes, peers, runs }) {
  for (const size of sizes) {
    const stage = { ...(await setStage(place, size, peers.length > 0)), peers };
    const results = scenes.flatMap((scene) => {
      console.error(`Hooks: ${size} files, ${scene}`);
      stage.repos.forEach(startOver);
      const played = playRounds(stage, SCENES[scene](stage), runs ?? usualRuns(size));
      return played.map((result) => ({ ...result, scene, size }));
    });
    yield sizeTable(results, size, peers);
  }
}
