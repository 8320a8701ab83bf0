import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { GateError } from "../errors.js";
import type { Repository } from "../git/repository.js";
import { Approvals } from "../policy/approvals.js";
import { loadRulebook } from "../policy/load.js";
import { namesOf } from "../policy/names.js";
import { pathJudge } from "../policy/rulebook.js";
import { STORE_NAME, timeName } from "../store/store.js";
import { SessionFile } from "./turn.js";

/** Records a person's consent to changes of these files. Returns them, relative to the root. */
export async function approve(
  repo: Repository,
  given: readonly string[],
  config?: string,
): Promise<string[]> {
  const paths = given.flatMap((path) => {
    const names = namesOf(repo.root, resolve(repo.cwd, path));
    if (
      names.length > 0 &&
      !statSync(resolve(repo.cwd, path), { throwIfNoEntry: false })?.isDirectory()
    )
      return names;
    throw new GateError(
      "usage",
      `${path} is not a file of this repository.`,
      "Name each file to approve.",
    );
  });
  const rulebook = await loadRulebook(repo, { config });
  const judge = pathJudge(rulebook);
  const denied = paths
    .map((path) => ({ path, ...judge({ path }) }))
    .find(({ decision }) => decision === "deny");
  if (denied) {
    const message = `${denied.path} cannot be approved: policy denies it (${denied.rule}).`;
    throw new GateError("usage", message, 'Change the file yourself, or the rule in "policy".');
  }
  const file = new SessionFile(join(repo.root, rulebook.folder), "");
  const run = file.latestRun() ?? timeName();
  for (const path of paths) {
    if (!new Approvals(file.dir).grant(path)) {
      const next = `Make ${join(file.dir, STORE_NAME)} a folder that you may write to.`;
      throw new GateError("unavailable", "The approval could not be stored.", next);
    }
    file.record(run, { kind: "approval", path, by: "verify approve" });
  }
  return paths;
}
