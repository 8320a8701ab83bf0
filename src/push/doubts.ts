import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../errors.js";
import { someOf } from "../listing.js";
import type { Survey } from "../plan/survey.js";

/**
 * Why neither the working tree nor its receipts can speak for the pushed commit, even where git
 * calls the two the same. Only changed paths are looked at: the rest passed like this before.
 */
export async function doubtAbout({ project, differences }: Survey): Promise<string | undefined> {
  if (project.config.push?.checkout === "always") return 'push.checkout is "always"';
  const { root } = project.repo;
  const lingering: string[] = [];
  for (const { path, to } of differences) {
    const stat = attempt(() => lstatSync(join(root, path), { throwIfNoEntry: false }));
    if (!stat?.isFile()) continue;
    if (to === null) lingering.push(path);
    // With core.fileMode off, git does not see this. Some disks call every file executable.
    const unmarked = to?.startsWith("100644") && stat.mode & 0o100;
    if (unmarked && attempt(() => readFileSync(join(root, path), "latin1"))?.startsWith("#!")) {
      return `${someOf([path])} is executable here but not in the commit`;
    }
  }
  if (lingering.length === 0) return undefined;
  const ignored = await (await import("../git/clone.js")).ignoredAmong(root, lingering);
  return ignored.length > 0
    ? `the commit deletes ${someOf(ignored)}, but it is still here`
    : undefined;
}
