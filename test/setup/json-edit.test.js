import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { plainJson } from "../../src/setup/format.js";
import { removeIfBare, removeValue, setValue } from "../../src/setup/json-edit.js";

test.each([
  ["{}\n", ["scripts"]],
  ['{"name":"a"}', ["scripts"]],
  ['\uFEFF{\r\n\t"files": ["a"] // why\r\n}', ["scripts"]],
  ['{\n    "scripts": {}\n}\n', ["scripts", "prepare"]],
  ['{\n  "scripts": {\n    "test": "x",\n  },\n}\n', ["scripts", "prepare"]],
])("an edit of %j is undone exactly", (text, added) => {
  const edited = setValue(text, ["scripts", "prepare"], 'a "b"');
  expect(parse(edited.replace("\uFEFF", "")).scripts.prepare).toBe('a "b"');
  expect(removeValue(edited, added)).toBe(text);
});

test("new lines follow the file's indentation and line ends", () => {
  expect(setValue('{\r\n\t"a": 1\r\n}', ["b", "c"], 2)).toBe(
    '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}',
  );
});

test("a list stays on its line only if it fits", () => {
  const long = "x".repeat(80);
  expect(plainJson({ a: ["b", "c"], d: [long] }, { indent: "  ", eol: "\n" })).toBe(
    `{\n  "a": ["b", "c"],\n  "d": [\n    "${long}"\n  ]\n}\n`,
  );
});

test.each([
  ['{"a": [1, // one\n 2, 3]}', 1, '{"a": [1 // one\n , 3]}'],
  ['{"a": [1, /* a, b */ 2]}', 0, '{"a": [ /* a, b */ 2]}'],
  ['{"a": [ 1, 2 ]}', 0, '{"a": [ 2 ]}'],
])("taking an item out of %j keeps the comments", (text, at, rest) => {
  expect(removeValue(text, ["a", at])).toBe(rest);
});

test("an empty list goes, but not one that holds a comment", () => {
  expect(removeIfBare('{"a": [ ], "b": 1}', ["a"])).toBe('{"b": 1}');
  const noted = '{"a": [ /* mine */ ]}';
  expect(removeIfBare(noted, ["a"])).toBe(noted);
});
