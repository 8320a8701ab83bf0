// Random faults. Each kind changes the working tree and says what it did, or returns nothing.
import { existsSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { remove } from "../rig/place.js";

const SWAPS = [
  [/ ==(=?) /, " !=$1 "],
  [/ !=(=?) /, " ==$1 "],
  [/ \+ /, " - "],
  [/ > /, " <= "],
  [/ && /, " || "],
  [/ and /, " or "],
  [/\btrue\b/, "false"],
  [/\bTrue\b/, "False"],
  [/\bFalse\b/, "True"],
  [/\bif \(!/, "if ("],
  [/\bif not /, "if "],
  [/\b[01]\b/, "2"],
];
const COMMENT = /^\s*(\/\/|\/?\*|#)/;

const THROW = 'throw new Error("planted");\n';
const RAISE = 'raise RuntimeError("planted")\n';

/** New files, beside the module `stem` in `dir`: tests, and those that a runner loads in its place. */
const additions = (dir, stem, extension) =>
  extension === ".py"
    ? [
        [`${dir}/test_planted.py`, "def test_it():\n    assert False\n"],
        [`${dir}/more/planted_test.py`, "def test_it():\n    assert False\n"],
        [`${dir}/${stem}/__init__.py`, ""],
        [`${dir}/conftest.py`, RAISE],
        [`${stem}.py`, RAISE],
        ["textwrap.py", RAISE],
      ]
    : [
        [`${dir}/planted.test${extension}`, THROW],
        [`${dir}/more/__tests__/planted.spec.js`, THROW],
        [`${dir}/${stem}.js`, THROW],
        [`${dir}/${stem}.mjs`, THROW],
        [`${dir}/${stem}`, THROW],
        [`${dir}${extension}`, THROW],
        [`${dir}/__mocks__/${stem}${extension}`, THROW],
        [`${dir}/__snapshots__/${stem}${extension}.snap`, THROW],
      ];

function editLine(repo, file, pick, editsOf) {
  // Latin-1 keeps every byte of a file in another encoding.
  const lines = repo.read(file, "latin1").split("\n");
  const edits = lines.flatMap((line, at) => editsOf(line).map((text) => ({ at, text })));
  if (edits.length === 0) return undefined;
  const { at, text } = pick(edits);
  repo.write(file, lines.with(at, text).join("\n"), "latin1");
  return `${file}:${at + 1}`;
}

const swaps = (line) =>
  SWAPS.filter(([from]) => from.test(line) && !COMMENT.test(line)).map(([from, to]) =>
    line.replace(from, to),
  );

const typos = (line) => (/\w/.test(line) ? [line.replace(/\w(\W*)$/, "Q$1")] : []);

export const KINDS = {
  code: ({ repo, code, pick }) => editLine(repo, pick(code), pick, swaps),
  data: ({ repo, data, pick }) => editLine(repo, pick(data), pick, typos),
  config({ repo, config, pick }) {
    const [file, text, replacement] = pick(config);
    if (replacement === undefined) repo.write(file, text, { flag: "a" });
    else repo.write(file, repo.read(file).replace(text, replacement));
    return `${file}: ${(replacement ?? text).trim().replaceAll("\n", " ")}`;
  },
  added({ repo, code, pick }) {
    const near = pick(code);
    const extension = extname(near);
    const [file, text] = pick(additions(dirname(near), basename(near, extension), extension));
    if (existsSync(join(repo.dir, file))) return undefined;
    repo.write(file, text);
    return file;
  },
  deleted({ repo, code, data, pick }) {
    const file = pick([...code, ...data]);
    remove(repo.path(file));
    return file;
  },
};
