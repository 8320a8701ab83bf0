// Sets the gate up in a repository, as the README says to.
import { installGate } from "./install.js";

export const GATE = "verify-gate";
export const VERIFY = "node_modules/.bin/verify";
export const CONFIG = "verify.config.json";

export function setUpGate(repo, config) {
  installGate(repo.place, repo.dir);
  // The look for other work is part of the cost. A wait for that work to end is not.
  repo.write(CONFIG, { ...config, busy: { maxWait: "1ms" } });
  repo.run(repo.path(VERIFY), "init", "--agent", "claude");
}
