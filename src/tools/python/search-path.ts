// A command line that sets PYTHONPATH would drop what the gate has put there.
import { delimiter } from "node:path";

/** Where a line sets the variable for a command, with no quote before it that could make it text. */
const SETS_PATH =
  /(?<=^(?:[^"'\\#<]*(?:&&|\|\||;))?\s*(?:export\s+)?(?:\w+=[\w.,:/-]*\s+)*PYTHONPATH=)(?=[\w./]|["'][\w./])/g;

export function keepingOnPath(line: string, folder: string): string {
  return line.replace(SETS_PATH, () => `'${folder.replaceAll("'", "'\\''")}${delimiter}'`);
}
