// Configures lefthook and prek to run shell commands before a push, one after another.
import { stringify } from "yaml";
import { peerProgram } from "./install.js";

/** With `filtered`, a push of nothing but Markdown starts no command. */
export const MANAGERS = {
  lefthook: {
    configure(repo, steps, filtered) {
      const filter = filtered ? { exclude: ["*.md"] } : {};
      const jobs = steps.map((step) => ({ ...step, ...structuredClone(filter) }));
      repo.write("lefthook.yml", stringify({ "pre-push": { piped: true, jobs } }));
    },
    install: ["install"],
    byHand: ["run", "pre-push", "--force"],
  },
  prek: {
    configure(repo, steps, filtered) {
      const hooks = steps.map(({ name, run }) => ({
        id: name,
        name,
        entry: `sh -c '${run}'`,
        language: "system",
        stages: ["pre-push"],
        pass_filenames: false,
        ...(filtered ? { exclude: "\\.md$" } : { always_run: true }),
      }));
      const config = { fail_fast: true, repos: [{ repo: "local", hooks }] };
      repo.write(".pre-commit-config.yaml", stringify(config));
    },
    install: ["install", "--hook-type", "pre-push"],
    byHand: ["run", "--hook-stage", "pre-push", "--all-files"],
  },
};

export function installManager(repo, name) {
  repo.run(peerProgram(repo.place, name), ...MANAGERS[name].install);
}
