import { formatList } from "../util/format-list.js";

/** A way in which the working tree is not what a fresh clone of its content would be. */
export interface Doubt {
  /** From the repository's root. */
  path: string;
  /** A clause that names the path: "git ignores dist/a.js". */
  problem: string;
  /** What to do if a check depends on it. */
  fix: string;
  /** It is only a file, a folder or a rule that git lacks, so a run that did not look at it is free of the doubt. */
  isStray?: boolean;
  /** It is about Node's packages. A private checkout can show that a run had the same. */
  isOfInstall?: boolean;
  /** A digest of packages that no lockfile names. The doubt ends once a private checkout gets the same. */
  resolution?: string;
}

/** Whether what a check was seen to read can settle it. */
export function canBeSettled({ isStray, isOfInstall }: Doubt): boolean {
  return Boolean(isStray || isOfInstall);
}

export function readsOutside({ name }: { name: string }, path: string): string {
  return `${name} reads ${formatList([path])}, which is outside the repository`;
}
