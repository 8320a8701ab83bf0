// Sets all the peers up in one repository. They take turns as its pre-push hook.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { peerProgram } from "../rig/install.js";
import { versionOf } from "../rig/machine.js";
import { installManager, MANAGERS } from "../rig/managers.js";
import { remove } from "../rig/place.js";
import { TALLY } from "../rig/sample.js";

const GIT_HOOK = ".git/hooks/pre-push";
const INPUTS = ["src/**"];

/** Those with no hook of their own are called by husky. */
const HUSKY_LINES = {
  husky: TALLY,
  turbo: "turbo run check",
  wireit: "npm run remembered",
  "wireit without files": "npm run always",
};

function configure(repo) {
  const { peers } = repo.place;
  repo.write("package.json", {
    ...JSON.parse(readFileSync(join(peers, "package.json"), "utf8")),
    packageManager: `npm@${versionOf("npm")}`,
    scripts: { check: TALLY, remembered: "wireit", always: "wireit" },
    wireit: {
      remembered: { command: TALLY, files: INPUTS, output: [] },
      always: { command: TALLY },
    },
  });
  cpSync(join(peers, "package-lock.json"), repo.path("package-lock.json"));
  symlinkSync(join(peers, "node_modules"), repo.path("node_modules"));
  repo.write("turbo.json", {
    tasks: { check: { inputs: INPUTS, passThroughEnv: ["BENCH_TALLY"] } },
  });
  repo.write(".gitignore", "node_modules\n.husky\n.turbo\n.wireit\n");
  for (const manager of Object.values(MANAGERS)) {
    manager.configure(repo, [{ name: "test", run: TALLY }], true);
  }
}

/** Returns a function that makes the named peer the repository's hook. */
export function setUpPeers(repo) {
  configure(repo);
  const scripts = {};
  for (const name of Object.keys(MANAGERS)) {
    installManager(repo, name);
    scripts[name] = repo.read(GIT_HOOK);
    remove(repo.path(GIT_HOOK));
  }
  repo.run(peerProgram(repo.place, "husky"));

  return (name) => {
    if (name in scripts) {
      repo.write(GIT_HOOK, scripts[name], { mode: 0o755 });
      repo.git("config", "core.hooksPath", ".git/hooks");
    } else {
      repo.write(".husky/pre-push", `${HUSKY_LINES[name]}\n`);
      repo.git("config", "core.hooksPath", ".husky/_");
    }
  };
}
