// The README, the manual and the skills, taken apart.
import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export function readPage(path) {
  const text = readFileSync(path, "utf8");
  const prose = text.replace(FENCE, "");
  return {
    path,
    text,
    blocks: [...text.matchAll(FENCE)].map(([, language, body]) => ({ language, body })),
    spans: spansOf(prose),
    links: [...prose.replace(/`[^`]*`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, to]) => to),
    anchors: [...prose.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    ),
    tables: (prose.match(/(^\|.*\n)+/gm) ?? []).map((table) => {
      const [head, , ...rows] = table.trim().split("\n").map(cellsOf);
      return { head, rows };
    }),
  };
}

/** The pieces of code in a text. */
export function spansOf(text) {
  return [...text.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, " "));
}

function cellsOf(row) {
  return row
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.trim());
}

export const pages = globSync(["README.md", "docs/*.md", "skills/*/SKILL.md"]).sort().map(readPage);
