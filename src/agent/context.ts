import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import { foldersUpTo, isInside } from "../folders.js";
import { attempt } from "../store/store.js";
import type { Client, Delivery } from "./clients/client.js";
import { SessionFile, type Turn } from "./turn.js";

/** Where an event happened, and in whose session. */
export interface Context {
  client: Client;
  session: string;
  /** Which of the client's hooks delivered it. Some clients send an event through two. */
  route: string;
  root: string;
  /** The folder that the payload's paths are relative to. */
  cwd: string;
  /** The folder in which the search for the config starts. */
  home: string;
  /** The session's turn, if one is on record. */
  known: [SessionFile, Turn] | undefined;
}

/** What the hook tells the client. */
export type Answer =
  { kind: "allow"; message?: string } | { kind: "deny" | "ask" | "block"; reason: string };

export const ALLOW: Answer = { kind: "allow" };

/** The repository's top folder. A tool call cannot spare the time to ask git. */
export function rootAbove(cwd: string): string | undefined {
  return foldersUpTo(parse(cwd).root, cwd).find((dir) => existsSync(join(dir, ".git")));
}

type Who = Pick<Context, "client" | "session" | "route">;

/**
 * Undefined outside a repository. `started` is the hook's own folder, and `project` the config's,
 * from the root.
 */
export function contextOf(
  who: Who,
  { cwd, roots = [] }: Delivery,
  started: string,
  project: string | undefined,
): Context | undefined {
  const folders = (cwd ? [cwd] : roots.length > 0 ? roots : [started]).map(existingPart);
  const found = folders.flatMap((folder) => contextIn(who, folder, project) ?? []);
  // Each repository of a workspace has hooks of its own, which start in it.
  const own = existingPart(started);
  if (found.length > 0) return found.find(({ root }) => isInside(root, own)) ?? found[0];
  // A `cd` out of the repository does not end the turn that began there.
  const left = contextIn(who, own, project);
  return left?.known && { ...left, cwd: folders[0] ?? own };
}

/** The agent may have removed the folder that it was in. */
function existingPart(folder: string): string {
  const given = resolve(folder);
  const [real = given] = foldersUpTo(parse(given).root, given).flatMap(
    (dir) => attempt(() => realpathSync.native(dir)) ?? [],
  );
  return real;
}

function contextIn(who: Who, cwd: string, project: string | undefined): Context | undefined {
  const nearest = rootAbove(cwd);
  if (!nearest) return undefined;
  // A turn that began in a repository still belongs to it after a `cd` into a submodule.
  for (let root: string | undefined = nearest; root; root = outerRoot(root)) {
    const known = SessionFile.find(root, project ? resolve(root, project) : cwd, who.session);
    if (known && rootAbove(known[0].dir) === root)
      return { ...who, root, cwd, home: known[0].dir, known };
  }
  const home = project ? resolve(nearest, project) : cwd;
  return { ...who, root: nearest, cwd, home, known: undefined };
}

function outerRoot(root: string): string | undefined {
  const outer = resolve(root, "..");
  const above = outer === root ? undefined : rootAbove(outer);
  // A linked worktree in a folder of the main one is a place of work of its own.
  return above && existsSync(join(above, ".gitmodules")) && !isLinkedWorktree(root)
    ? above
    : undefined;
}

function isLinkedWorktree(root: string): boolean {
  return /[\\/]worktrees[\\/][^\\/]+\s*$/.test(
    attempt(() => readFileSync(join(root, ".git"), "utf8")) ?? "",
  );
}

export const SAY_SO =
  "Tell the person plainly that the work is NOT verified, and why. Do not bypass or weaken the gate.";

export function notVerified(reason: string): string {
  return `verify-gate: the agent's work is NOT verified: ${reason.slice(0, 1000)}`;
}
