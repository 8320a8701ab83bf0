// Which folders a project in a subfolder cannot be reading. Everything else counts as read.
import { posix } from "node:path";
import type { Files } from "../../git/files.js";
import { GitError } from "../../git/git.js";
import { grep } from "../../git/grep.js";
import { linksIn } from "../../git/links.js";
import { literalGlob } from "../../glob.js";
import { isBelow } from "./folders.js";
import type { Part } from "./parts.js";

const SCRIPTS = ["*.js", "*.[cm][jt]s", "*.ts", "*.[jt]sx"];
/** Ways to reach the whole repository without naming a folder of it. */
const ROAMING = String.raw`show-toplevel|ls-files|parents\[|\.parent\.parent|dirname\(.*dirname\(|\.parent\(\)|(["'=]|cd |-C |[a-z] )(\.\./)*\.\.(/\*|/?(["';]|$| [&-]))`;

function isKin(a: Part, b: Part): boolean {
  return Boolean(a.node && b.node) || a.languages.some((it) => b.languages.includes(it));
}

/**
 * Globs that leave out the projects in other languages, and the docs at the top, as far as nothing
 * in the part's language names them. Projects in its own language always count, since a path
 * dependency on one may come at any time.
 */
export async function scopeOf(
  part: Part,
  parts: Part[],
  files: Files,
): Promise<string[] | undefined> {
  const kin = parts.filter((other) => isKin(part, other));
  const isApart = ({ folder }: Part): boolean =>
    kin.every(
      (it) => it.folder !== folder && !isBelow(it.folder, folder) && !isBelow(folder, it.folder),
    );
  const others = parts.filter((it) => (it.node || it.languages.length > 0) && isApart(it));
  if (kin.length === 0 || others.length === 0) return undefined;

  const shared = new Set(part.folder.split("/"));
  const signs = new Map<string, string>([
    ...others.map(({ folder }): [string, string] => {
      const names = folder
        .split("/")
        .filter((it, at, all) => !shared.has(it) || at === all.length - 1);
      const any = names.map((name) => name.replace(/[^\w-]/g, ".")).join("|");
      return [`!${literalGlob(folder)}/**`, `[/"'\`](${any})([/"'\` ]|\r?$)`];
    }),
    ["!*.md", String.raw`\.\./[^/]*\.md|["'][^/"']*\.md["'].*\.\.|\.\..*["'][^/"']*\.md["']`],
  ]);
  const folders = kin.map(({ folder }) => posix.join(files.folder, folder));
  const sources = [...kin.flatMap((it) => it.languages).flatMap((it) => it.sources)];
  const search = {
    pattern: [ROAMING, ...signs.values()].join("|"),
    pathspecs: [
      ...folders.map((folder) => `:(literal)${folder}`),
      ...new Set([...sources, ...(kin.some(({ node }) => node) ? SCRIPTS : [])]),
    ],
    source: [files.commit ?? "--untracked"],
  };
  const roaming = new RegExp(ROAMING, "i");
  const patterns = new Map([...signs].map(([glob, sign]) => [glob, new RegExp(sign, "i")]));
  try {
    if ((await linksIn(files, folders)).length > 0) return undefined;
    await grep(files, search, (_, line) => {
      if (roaming.test(line.trimEnd())) patterns.clear();
      for (const [glob, pattern] of patterns) if (pattern.test(line)) patterns.delete(glob);
    });
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
  return [...patterns.keys()].some((glob) => glob.endsWith("/**"))
    ? ["**", ...patterns.keys()]
    : undefined;
}
