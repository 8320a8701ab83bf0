import { parse } from "smol-toml";
import { isRecord } from "./json.js";

/** A manifest that does not parse says nothing here. Its own tool tells the user what is wrong. */
export function parseToml(text: string | undefined): Record<string, unknown> {
  try {
    return parse(text ?? "");
  } catch {
    return {};
  }
}

/** The value under a dotted key. */
export function valueAt(table: unknown, key: string): unknown {
  return key.split(".").reduce((inner, part) => (isRecord(inner) ? inner[part] : undefined), table);
}

export function entriesAt(table: unknown, key: string): [string, unknown][] {
  const value = valueAt(table, key);
  return isRecord(value) ? Object.entries(value) : [];
}

export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
