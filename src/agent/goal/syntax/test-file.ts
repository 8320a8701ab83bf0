// The tests of a file as its text shows them, and all else that it holds.
import { posix } from "node:path";
import { allWords, importOf, type Statement, statementsOf } from "./statements.js";
import { isName, isString } from "./tokens.js";

export interface WrittenTest {
  path: string;
  name: string;
  /** The names of the suites around it. */
  suites: string;
  /** Without its name. */
  body: Statement;
  /** What stands around it other than plain suites: a loop, a condition, a skipped suite. */
  around: Statement[];
}

export interface TestFile {
  path: string;
  tests: WrittenTest[];
  /** For each imported name its module, from the root if it is relative. */
  imports: Map<string, string>;
  /** Hooks, helpers and tables, each with the names of the suites around it. */
  support: { statement: Statement; suites: string }[];
  names: Set<string>;
}

const SUITE = /^(await )?((test|Deno|QUnit) \. )?[xf]?(describe|suite|context)\b/;
const PLAIN_SUITE =
  /^((await )?(test \. )?(describe|suite|context)( \. (concurrent|sequential|serial))? \( <name> , (async )?(\( \w* ?\) =>|function \( \)) \{ \} \)|class <name>.*|mod \w+ \{ \})$/;
const CALL =
  /^(await )?((t|Deno|QUnit|lab|tap) \. )?[xf]?(it|test|specify|Run)( \. (?!before|after|extend|use|run|set)\w+)* [("`]/;
/** Any function of one word that is given a title and a function, however it was imported. */
const TITLED = /^(require \( " \)|(?!before|after|mock)\w+) \( " , .*(=>|function)/;

const shapeOf = (words: readonly string[]): string =>
  words.map((word) => (isString(word) ? '"' : word)).join(" ");

/** Where in its words a test or suite has its name. */
function titleAt(words: readonly string[]): number {
  const isTitle = (word: string, at: number): boolean =>
    isString(word) && words[at - 1] === "(" && words[at - 2] !== "require";
  const afterTable = words.findIndex((word, at) => isTitle(word, at) && words[at - 2] === ")");
  return afterTable >= 0 ? afterTable : words.findIndex(isTitle);
}

function kindOf({ words, children }: Statement): [kind: "suite" | "test", at: number] | undefined {
  const at = words.findIndex((word) => /^(def|func|fn|class|void)$/.test(word)) + 1;
  const [keyword, name = ""] = at > 0 && at < 4 ? words.slice(at - 1) : [];
  if (keyword === "class")
    return /^Test/.test(name) || /Test/.test(words.slice(2).join()) ? ["suite", at] : undefined;
  const isMarked = children.some((it) => /^[#@] .*\btest\b/i.test(it.words.join(" ")));
  if (keyword && isName(name)) return /^test/i.test(name) || isMarked ? ["test", at] : undefined;
  const shape = shapeOf(words);
  if (SUITE.test(shape) || /^mod \w+ \{/.test(shape)) return ["suite", titleAt(words)];
  return CALL.test(shape) || TITLED.test(shape) ? ["test", titleAt(words)] : undefined;
}

function holdsTest(statement: Statement): boolean {
  return kindOf(statement) !== undefined || statement.children.some(holdsTest);
}

export function readTestFile(path: string, text: string): TestFile {
  const statements = statementsOf(path, text);
  const names = new Set(statements.flatMap(allWords).filter(isName));
  const file: TestFile = { path, tests: [], imports: new Map(), support: [], names };

  function visit(statement: Statement, suites: string, around: Statement[]): void {
    const imported = importOf(statement);
    const [kind, at = -1] = kindOf(statement) ?? [];
    const name = (statement.words[at] ?? "").replace(/^"/, "");
    const body = at < 0 ? statement : { ...statement, words: statement.words.with(at, "<name>") };
    if (imported && imported.names.length > 0) {
      const { source } = imported;
      const from = /^\.\.?(\/|$)/.test(source) ? posix.join(posix.dirname(path), source) : source;
      for (const one of imported.names) file.imports.set(one, from);
    } else if (kind === "test") file.tests.push({ path, name, suites, body, around });
    else if (!holdsTest(statement)) file.support.push({ statement, suites });
    else {
      const own = statement.children.filter(({ words }) => words[0] === "@");
      const isPlain = kind === "suite" && own.length === 0 && PLAIN_SUITE.test(shapeOf(body.words));
      const inner = isPlain ? around : [...around, { ...body, children: own }];
      const within = kind ? `${suites}${name}\n` : suites;
      // A class has tests from its bases, and a runner may collect it only for them.
      if (/^class <name> \( \w/.test(shapeOf(body.words)))
        file.support.push({ statement: { ...body, children: [] }, suites: within });
      for (const child of statement.children) if (!own.includes(child)) visit(child, within, inner);
    }
  }
  for (const statement of statements) visit(statement, "", []);
  return file;
}
