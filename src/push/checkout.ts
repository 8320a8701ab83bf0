import { rmSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../digest.js";
import { attempt, GateError } from "../errors.js";
import { checkOut, cleanIgnored, inheritedSettings, moduleDir } from "../git/clone.js";
import type { Difference } from "../git/content.js";
import { openFiles } from "../git/files.js";
import { GitError } from "../git/git.js";
import { findRepository } from "../git/repository.js";
import { takeSnapshot } from "../git/snapshot.js";
import { someOf } from "../listing.js";
import type { Survey } from "../plan/survey.js";
import { hashFiles } from "../receipts/inputs.js";
import type { Site } from "../run/site.js";
import type { Supervisor } from "../run/supervisor.js";
import type { Session } from "../session.js";
import { clashing } from "../system/files.js";
import { isolated } from "./isolation.js";
import { type Slot, takeSlot } from "./pool.js";
import {
  carry,
  detachedEnvironment,
  filesToCarry,
  runSetup,
  setupCommand,
  setupIsStale,
} from "./setup.js";

/** What a kept checkout holds. */
interface Note {
  tree: string;
  /** A digest of the git settings that it was made with. */
  settings: string;
  /** A digest of how it was set up. Empty if the next push has to set it up again. */
  recipe: string;
}

/** Installs and content-addressed caches, which no deleted source file can linger in. */
const WARM = ["node_modules", ".pnp.*", ".yarn", ".venv", "target", ".turbo", ".nx"];

/** A private checkout of the surveyed commit, ready for checks. */
export async function openCheckout(
  survey: Survey,
  session: Session,
  supervisor: Supervisor,
  reuse = true,
): Promise<Site> {
  const slot = takeSlot(survey.project.repo, survey.project.folder, reuse);
  try {
    return await prepare(slot, survey, session, supervisor);
  } catch (error) {
    slot.discard();
    // A kept one may have a damaged install, or rest on objects that git has pruned since.
    if (slot.note !== undefined && !session.stop) {
      return openCheckout(survey, session, supervisor, false);
    }
    if (!(error instanceof GitError)) throw error;
    const message = `The pushed commit cannot be verified, since it cannot be checked out: ${error.message}`;
    throw new GateError("unavailable", message, "git fetch --recurse-submodules, then push again.");
  }
}

async function prepare(
  slot: Slot,
  { project, content, compare }: Survey,
  session: Session,
  supervisor: Supervisor,
): Promise<Site> {
  const { repo: user, folder, files, config } = project;
  const { root } = slot;
  const settings = digest(await inheritedSettings(user.commonDir));
  const kept = attempt(() => JSON.parse(`${slot.note}`) as Note);
  const changed = kept ? await compare({ tree: kept.tree, edits: [] }, content) : [];
  const note = kept?.settings === settings && !changed.some(reachesFurther) ? kept : undefined;
  if (!note) rmSync(root, { recursive: true, force: true });
  const findModule = (path: string): Promise<string | undefined> =>
    moduleDir(user.root, user.gitDir, path);
  const empty = await checkOut(user.commonDir, `${files.commit}`, root, findModule);
  if (empty.length > 0) session.warn(`Submodules not fetched here stay empty: ${someOf(empty)}.`);
  const repo = await findRepository(root);
  const clean = await takeSnapshot(repo);
  const isKept = note !== undefined;
  if (repo.root !== root || (isKept && clean.edits.length + clean.absent.length > 0)) {
    throw new Error("the kept checkout does not hold the commit");
  }

  if (clean.edits.length > 0) refuseClashes(clean.edits, await openFiles(root).list());

  const [command, carried] = await Promise.all([setupCommand(project), filesToCarry(project)]);
  const carriedHashes = [...(await hashFiles(project.dir, config.push?.carry))];
  const recipe = digest([command, carriedHashes, process.version, process.arch]);
  const same = note?.recipe === recipe;
  // A build rarely removes the output of a deleted source, and tests would pass on it.
  const leftovers = changed.some(({ to }) => to === null);
  if (isKept && (!same || leftovers)) await cleanIgnored(root, same ? WARM : []);

  const inherited = detachedEnvironment(user.root);
  const place = await isolated({ root, dir: join(root, folder), inherited }, project);
  await carry(project, carried, place.dir);
  const stale = (line: string): Promise<boolean> => setupIsStale(project, line, changed, root);
  if (command && (!same || leftovers || (await stale(command)))) {
    await runSetup(command, project, place, session, supervisor);
  }
  const start = await takeSnapshot(repo);
  const made = await compare(clean, start);
  refuseRewrites(made.filter(({ from }) => from !== null));
  // What the set-up made and git does not ignore is cleaned away at the next push.
  const lasting = made.every(({ path }) => carried.some((it) => path.endsWith(it)));
  const next: Note = { tree: content.tree, settings, recipe: lasting ? recipe : "" };
  return {
    ...place,
    kind: "checkout",
    repo,
    start,
    close: () => slot.release(JSON.stringify(next)),
  };
}

/** Git rewrites no file for new attributes, and cleans no ignored files inside a submodule. */
function reachesFurther({ path, from }: Difference): boolean {
  return path.endsWith(".gitattributes") || from?.startsWith("160000") === true;
}

function refuseClashes(edits: readonly Difference[], all: readonly string[]): void {
  const lost = clashing(
    edits.map(({ path }) => path),
    all,
  );
  if (lost.length === 0) return;
  throw new GateError(
    "unavailable",
    `The pushed commit cannot be verified: this disk cannot tell ${someOf(lost)} from another of its files, whose name differs only in case or accents.`,
    "Rename one of the two with git mv, commit, and push again.",
  );
}

function refuseRewrites(rewritten: readonly Difference[]): void {
  if (rewritten.length === 0) return;
  throw new GateError(
    "unavailable",
    `The pushed commit cannot be verified: its set-up rewrote ${someOf(rewritten.map(({ path }) => path))}.`,
    'Run the set-up and commit what it changes, or make "push.setup" a frozen install.',
  );
}
