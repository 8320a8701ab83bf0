// Edits that leave every other byte of a JSON file alone. jsonc-parser's `modify` also reformats
// the neighbouring lines, so that an edit could not be undone exactly.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";

export interface Layout {
  indent: string;
  eol: string;
}

export function layoutOf(text: string): Layout {
  return {
    indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
    eol: /\r\n/.test(text) ? "\r\n" : "\n",
  };
}

function nodeAt(text: string, path: string[]): Node | undefined {
  const tree = parseTree(text.replace(/^\uFEFF/, " "), [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, path);
}

const endOf = (node: Node): number => node.offset + node.length;

function splice(text: string, from: number, to: number, insert = ""): string {
  return text.slice(0, from) + insert + text.slice(to);
}

/** Sets a value, and makes the objects that lead to it. */
export function setValue(text: string, path: string[], value: unknown): string {
  const { indent, eol } = layoutOf(text);
  const lineAt = (depth: number): string => eol + indent.repeat(depth);
  const oneLine = !text.trim().includes("\n") && text.includes('"');
  const json = JSON.stringify(value, null, oneLine ? "" : indent).replaceAll(
    "\n",
    lineAt(path.length),
  );
  const present = nodeAt(text, path);
  if (present) return splice(text, present.offset, endOf(present), json);
  const [above, key = ""] = [path.slice(0, -1), path.at(-1)];
  const parent = nodeAt(text, above);
  const last = parent?.type === "object" ? parent.children?.at(-1) : undefined;
  if (!last) return above.length > 0 || parent ? setValue(text, above, { [key]: value }) : text;
  const gap = /\s*$/.exec(text.slice(0, last.offset))?.[0] ?? "";
  return splice(text, endOf(last), endOf(last), `,${gap}${JSON.stringify(key)}: ${json}`);
}

export function removeValue(text: string, path: string[]): string {
  const property = nodeAt(text, path)?.parent;
  const parent = property?.parent;
  if (!property || !parent?.children) return text;
  const at = parent.children.indexOf(property);
  const [previous, next] = [parent.children[at - 1], parent.children[at + 1]];
  if (previous) return splice(text, endOf(previous), endOf(property));
  if (next) return splice(text, property.offset, next.offset);
  return splice(text, parent.offset, endOf(parent), "{}");
}
