// What the private checkout adds to a push, with this project's own dependencies as the install.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { generated, SOURCE } from "../hooks/generate.js";
import { hookCall, recordPush } from "../hooks/push.js";
import { spread, table } from "../rig/figures.js";
import { CONFIG, setUpGate } from "../rig/gate.js";
import { CHECKOUT, installLocked, npmSettings } from "../rig/install.js";
import { sample, TALLY } from "../rig/sample.js";

const FILES = 5000;

async function setUp(place) {
  const repo = await generated(place, "checkout", FILES);
  const { devDependencies } = JSON.parse(repo.run("cat", join(CHECKOUT, "package.json")));
  repo.write("package.json", { name: "checkout", private: true, devDependencies });
  cpSync(join(CHECKOUT, "package-lock.json"), repo.path("package-lock.json"));
  setUpGate(repo, { steps: [{ name: "test", run: TALLY }] });
  installLocked(repo.dir);
  repo.write(CONFIG, { ...JSON.parse(repo.read(CONFIG)), push: { checkout: "always" } });
  repo.commit("Set up");
  repo.publish();
  repo.branch("work");
  return repo;
}

export async function measure(place, { runs = 9 }) {
  const repo = await setUp(place);
  const [cold, ...warm] = Array.from({ length: runs + 1 }, () => {
    repo.edit(SOURCE, "// more\n");
    repo.commit("Edit");
    const call = hookCall(repo, recordPush(repo));
    const env = { ...call.env, ...npmSettings() };
    return sample(place, { ...call, env, label: "a push in the checkout", checks: 1 });
  });
  const rows = [
    ["Cold", spread([cold], 1000)],
    ["Warm", spread(warm, 1000)],
  ];
  const title = `### A push in the private checkout, ${FILES.toLocaleString("en")} files`;
  return `${title}\n\n${table(["Checkout", "Seconds"], rows)}`;
}
