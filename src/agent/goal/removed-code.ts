// Tells the tests that went with the code they covered, by a name that the code no longer has.
import { pathClassifier } from "../../changes/classify.js";
import { grep } from "../../git/grep.js";
import type { Project } from "../../project/load.js";
import type { FileChange } from "./changes.js";
import { codeWords, declaredIn } from "./moved-code.js";
import { allWords } from "./syntax/statements.js";
import { isName } from "./syntax/tokens.js";
import type { TestChange, TestPair } from "./test-changes.js";

const BUILT_IN = [
  globalThis,
  String.prototype,
  [],
  Promise.prototype,
  Object,
  Math,
  JSON,
  new Map(),
];
const PYTHONS =
  /^(len|str|int|list|dict|set|bytes|isinstance|self|None|\w*(Error|Exception)|lower|upper|r?strip|[de]ncode|append|items|raise|not|in|is|and|or|if|for|with|as|new|typeof|await|async|throw|return|null|true|false|this)$/;
const MOST_SEARCHED = 200;

const withoutExtension = (path: string): string => path.replace(/(\/index|\/__init__)?\.\w+$/, "");

/** What a test takes from the code: imports, members, functions and options, but not its own variables. */
function namesUsed({ old, now }: TestPair, imports: ReadonlyMap<string, string>): string[] {
  const words = [...old.around, old.body].flatMap(allWords);
  const stays = new Set(now && allWords(now.body));
  const isUse = (word: string, at: number): boolean =>
    imports.has(word) ||
    words[at - 1] === "." ||
    /^[(:]$/.test(`${words[at + 1]}`) ||
    (words[at + 1] === "=" && /^[(,]$/.test(`${words[at - 1]}`));
  return words.filter((word, at) => isName(word) && !stays.has(word) && isUse(word, at));
}

async function stillInCode({ files, config, folder }: Project, names: string[]): Promise<string[]> {
  if (names.length === 0 || names.length > MOST_SEARCHED) return names;
  const classify = pathClassifier(config.classify, folder);
  const found = new Set<string>();
  const pattern = names.map((name) => name.replaceAll("$", "\\$")).join("|");
  await grep(files, { pattern, pathspecs: [] }, (path, line) => {
    if (classify(path).class === "runtime") for (const it of line.split(/[^\w$]+/)) found.add(it);
  });
  return names.filter((name) => found.has(name));
}

export async function testsOfRemovedCode(
  project: Project,
  changes: readonly FileChange[],
  tests: readonly TestChange[],
): Promise<Set<TestPair>> {
  const code = changes.filter((it) => !it.isTest && it.class === "runtime");
  const before = code.flatMap(({ path, old }) => codeWords(path, old));
  const after = new Set(code.flatMap(({ path, now }) => codeWords(path, now)));
  const had = new Set(before);
  const declared = declaredIn(before);
  const deleted = code.filter(({ now }) => !now).map(({ path }) => `/${withoutExtension(path)}`);
  const uses = new Map<TestPair, string[]>();
  const [gone, doubtful] = [new Set<string>(), new Set<string>()];
  for (const { old, pairs } of tests) {
    const imports = old?.imports ?? new Map<string, string>();
    for (const pair of pairs) uses.set(pair, namesUsed(pair, imports));
    for (const name of pairs.flatMap((pair) => uses.get(pair) ?? [])) {
      const source = imports.get(name) ?? "";
      const module = old?.path.endsWith(".py")
        ? source.replaceAll(".", "/")
        : withoutExtension(source);
      const isOwn =
        declared.has(name) || !(PYTHONS.test(name) || BUILT_IN.some((it) => name in it));
      if (module && deleted.some((it) => it.endsWith(`/${module}`))) gone.add(name);
      else if (had.has(name) && !after.has(name) && isOwn)
        (declared.has(name) ? gone : doubtful).add(name);
    }
  }
  const elsewhere = await stillInCode(project, [...doubtful]);
  for (const name of doubtful) if (!elsewhere.includes(name)) gone.add(name);
  // Where a test has lost the name and none of its assertions, the code was only renamed or moved.
  for (const [{ now, loss }, names] of uses)
    if (now && !loss) for (const name of names) gone.delete(name);
  return new Set(
    [...uses].flatMap(([pair, names]) => (names.some((it) => gone.has(it)) ? pair : [])),
  );
}
