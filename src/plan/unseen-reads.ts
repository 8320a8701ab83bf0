// The search for a doc's name misses a path that the code works out. Only an observed run shows that.
import { posix } from "node:path";
import type { Changeset } from "../changes/changeset.js";
import { grep } from "../git/grep.js";
import type { Check } from "../project/checks.js";

const READS =
  "readfile|readdir|opendir|readstream|glob(by|sync)?[(<]|(^|[^a-z])open\\(|listdir|scandir|iterdir|walk\\(|read_(text|bytes)";
const CODE = "js cjs mjs jsx ts cts mts tsx py".split(" ");

/** Whether a change lies in the check's folder, and any code there reads files. */
export async function mayReadUnseen(
  { project, differences }: Changeset,
  check: Check,
): Promise<boolean> {
  const { files, folder } = project;
  const home = posix.join("/", folder, check.cwd, "/").slice(1);
  if (!differences.some(({ path }) => path.startsWith(home))) return false;
  const pathspecs = CODE.map((it) => `${home.replace(/[*?[\\]/g, "\\$&")}*.${it}`);
  const search = { pattern: READS, pathspecs };
  let reads = false;
  await grep(files, search, () => (reads = true)).catch(() => (reads = true));
  return reads;
}
