// What the usual forms of `rm`, `mkdir`, `cp` and `chmod` do. They cannot be observed.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../util/errors.js";
import type { Access } from "./trace.js";

export interface Change {
  path: string;
  removes?: boolean;
  folder?: boolean;
  keeps?: boolean;
}

export interface Effects {
  looks: [Access, string][];
  changes: Change[];
}

function copy(from: string, to: string): Effects {
  const isFolder = attempt(() => statSync(from).isDirectory());
  if (!isFolder) return { looks: [["read", from]], changes: [{ path: to }] };
  const inner = readdirSync(from).map((name) => copy(join(from, name), join(to, name)));
  return {
    looks: [["list", from], ...inner.flatMap(({ looks }) => looks)],
    changes: inner.flatMap(({ changes }) => changes),
  };
}

function copyAll(paths: string[]): Effects | undefined {
  const target = paths.pop() ?? "";
  // Whether it copies into the target or onto it depends on what was there.
  const all = attempt(() =>
    paths.flatMap((it) => [target, join(target, basename(it))].map((to) => copy(it, to))),
  );
  return (
    all && {
      looks: [["stat", dirname(target)], ["stat", target], ...all.flatMap(({ looks }) => looks)],
      changes: all.flatMap(({ changes }) => changes),
    }
  );
}

/** Undefined for any other command. `pathsOf` gives what an operand stands for. */
export function effectsOf(
  argv: readonly string[],
  pathsOf: (operand: number) => string[],
): Effects | undefined {
  const options = argv.filter((it) => it.startsWith("-")).join("");
  const paths = (first = 1): string[] =>
    argv.flatMap((it, at) => (at < first || it.startsWith("-") ? [] : pathsOf(at)));
  const changing = (all: string[], change: Omit<Change, "path">, look?: Access): Effects => ({
    looks: look ? all.map((path) => [look, path]) : [],
    changes: all.map((path) => ({ path, ...change })),
  });
  const [program] = argv;
  if (program === "rm" && /^[-rR]*f[-rRf]*$/.test(options) && !/[*?[]/.test(argv.join()))
    return changing(paths(), { removes: true });
  if (program === "mkdir" && options === "-p") return changing(paths(), { folder: true });
  if (program === "chmod" && !options) return changing(paths(2), { keeps: true }, "stat");
  return program === "cp" && /^[-rRf]*$/.test(options) ? copyAll(paths()) : undefined;
}
