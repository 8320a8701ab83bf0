import { posix } from "node:path";
import { isManifest } from "../changes/manifests.js";
import type { Difference } from "../git/content.js";
import { openFiles } from "../git/files.js";
import type { Repository } from "../git/repository.js";
import type { Finding } from "../policy/judge.js";
import { loadRulebook } from "../policy/load.js";
import { GATE_CHANGE, pathJudge, type Rulebook } from "../policy/rulebook.js";
import { builtIn, NO_OBJECTION, strictest } from "../policy/rules.js";

export interface Objection extends Finding {
  path: string;
  entry: Difference["to"];
}

/** Applies policy to a turn's whole diff, however the edits were made. Returns what is not allowed. */
export async function reviewChanges(
  repo: Repository,
  changes: readonly Difference[],
  atStart: Rulebook,
): Promise<Objection[]> {
  const now = await loadRulebook(repo);
  // Only what the checks called at the start is protected: a new check's script is new work.
  const judges = [atStart, { ...atStart, folder: now.folder, rules: now.rules }].map(pathJudge);
  const lost = atStart.detected.find((command) => !now.detected.includes(command));
  const files = openFiles(repo.root);
  const objections: Objection[] = [];
  for (const { path, to } of changes) {
    const name = posix.basename(path);
    const after = name === "package.json" ? ((await files.read(path)) ?? null) : undefined;
    const rulings = judges.map((judge) => judge({ path, after }));
    // Without a config, another script or a deleted settings file can displace a check.
    if (lost && rulings[0] === NO_OBJECTION && steersDetection(path, to)) {
      rulings.push(
        builtIn("ask", "a detected check is gone", `\`${lost}\` no longer runs. ${GATE_CHANGE}`),
      );
    }
    const ruling = strictest(rulings) ?? NO_OBJECTION;
    if (ruling.decision !== "allow") objections.push({ ...ruling, path, entry: to });
  }
  return objections;
}

function steersDetection(path: string, entry: Difference["to"]): boolean {
  const isTaskFile = /(makefile|justfile|\.mk|\.toml|\.ini|config\.json|(turbo|nx)\.jsonc?)$/i.test(
    path,
  );
  return isManifest(path) || isTaskFile || (entry === null && !path.includes("/"));
}
