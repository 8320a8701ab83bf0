import { gatedRepo } from "./gate.js";

/** A repository with these files in examples/, and this `examples` config. */
export function examplesRepo(programs, examples = {}, { steps, files, config } = {}) {
  const inFolder = Object.entries(programs).map(([name, text]) => [`examples/${name}`, text]);
  const repo = gatedRepo(steps, {
    files: { ...Object.fromEntries(inFolder), ...files },
    config: { examples, ...config },
  });
  // These tests may themselves be a check of the gate, where a run behaves differently.
  delete repo.env.VERIFY_GATE_MARK;
  return repo;
}

/** One field of each example in a document, by its path below examples/. */
export function byExample({ examples }, field = "status") {
  return Object.fromEntries(examples.map((it) => [it.path.replace("examples/", ""), it[field]]));
}
