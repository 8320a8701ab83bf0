import { join } from "node:path";
import type { Changeset } from "../changes/changeset.js";
import { checkOut, inheritedSettings, type SourceRepository } from "../git/clone.js";
import type { Difference } from "../git/content.js";
import { openFiles } from "../git/files.js";
import { GitError, ignoreGitError } from "../git/git.js";
import { findRepository, otherWorktrees } from "../git/repository.js";
import { takeSnapshot } from "../git/snapshot.js";
import { moduleDir } from "../git/submodules.js";
import type { Supervisor } from "../process/supervisor.js";
import { isCargoTarget } from "../proof/kinds.js";
import { findUndeclared } from "../proof/undeclared.js";
import { noteResolution, unlockedPackage } from "../proof/unlocked.js";
import { hashFiles } from "../receipts/inputs.js";
import type { Session } from "../run/session.js";
import type { Worktree } from "../run/worktree.js";
import { clashing } from "../system/files.js";
import { digest } from "../util/digest.js";
import { attempt, GateError } from "../util/errors.js";
import { formatList } from "../util/format-list.js";
import { carry, filesToCarry } from "./carry.js";
import { isolated } from "./isolation.js";
import { removeTree } from "./mirror.js";
import { depthOf, isBorrowedInstall, Outside, outwardPaths } from "./outside.js";
import { pathsToOmit } from "./partial.js";
import { type Slot, takeSlot } from "./pool.js";
import { affectsInstall, isScripted, runSetup, setupCommand } from "./setup.js";
import { type Installed, installedIn, restoreInstalls } from "./warm.js";

/** What a kept checkout holds. */
interface Note {
  tree: string;
  /** A digest of its place, of what lies around it, and of the git settings that it was made with. */
  layout: string;
  /** A digest of how it was set up. */
  setup: string;
  installed: Installed;
}

interface Job {
  changeset: Changeset;
  session: Session;
  supervisor: Supervisor;
  omitted: readonly string[];
  /** Asked just before the set-up runs. It may wait for the machine. */
  needsInstall?: ((command: string) => Promise<boolean>) | undefined;
}

/** `needsInstall` said no. */
export class NeedlessInstall extends Error {}

/** A private checkout of the changeset's commit, as clean as a fresh clone and ready for checks. */
export async function openCheckout(
  changeset: Changeset,
  session: Session,
  supervisor: Supervisor,
  needsInstall?: Job["needsInstall"],
): Promise<Worktree> {
  const job = {
    changeset,
    session,
    supervisor,
    needsInstall,
    omitted: await pathsToOmit(changeset, session),
  };
  for (let reuse = true; ; reuse = false) {
    const slot = takeSlot(changeset.project.repo, `commit:${changeset.project.folder}`, reuse);
    try {
      return await prepare(slot, job);
    } catch (error) {
      slot.discard();
      if (error instanceof NeedlessInstall) throw error;
      // A kept one may have a damaged install, or rest on objects that git has pruned since.
      if (slot.note !== undefined && !session.stop) continue;
      if (!(error instanceof GitError)) throw error;
      const message = `The pushed commit cannot be verified, since it cannot be checked out: ${error.message}`;
      throw new GateError("unavailable", message, "Mend what git reports, then push again.");
    }
  }
}

async function prepare(slot: Slot, job: Job): Promise<Worktree> {
  const { changeset, session, supervisor } = job;
  const { project, content, compare } = changeset;
  const { repo: user, files, config } = project;
  const [outward, settings, command, carried, carriedHashes] = await Promise.all([
    outwardPaths(files),
    inheritedSettings(user),
    setupCommand(project),
    filesToCarry(project),
    hashFiles(project.dir, config.push?.carry),
  ]);
  const root = slot.rootFor(user, depthOf(outward));
  const layout = digest([root, outward, settings, job.omitted]);
  const setup = digest([command, [...carriedHashes], process.version, process.arch]);
  const kept = attempt(() => JSON.parse(`${slot.note}`) as Note);
  const changed = kept ? await compare({ tree: kept.tree, edits: [] }, content) : [];
  const note = kept?.layout === layout && !changed.some(needsNewCheckout) ? kept : undefined;
  if (!note) removeTree(slot.top);
  const warm =
    note?.setup === setup && restoreInstalls(note.installed) ? note.installed : undefined;

  const links = await checkOutCommit(root, job, warm?.installs ?? []);
  const repo = await findRepository(root);
  const clean = await takeSnapshot(repo);
  if (repo.root !== root || (note && clean.edits.length > 0)) {
    throw new Error("the kept checkout does not hold the commit");
  }
  if (clean.edits.length > 0) refuseClashes(clean.edits, await openFiles(root).list());

  const outside = new Outside({ userRoot: user.root, root, top: slot.top }, otherWorktrees(user));
  for (const path of outward) outside.provide(path);
  const confined = outside.confine(links);
  if (outside.tooLarge.length > 0)
    session.warn(`Too large to copy into the private checkout: ${formatList(outside.tooLarge)}.`);
  carry(carried, user.root, root);
  const secrets = [...carried.map((path) => join(root, path)), ...outside.secrets];

  const place = await isolated(root, project, await hiddenPackages(changeset));
  // Packages from outside, such as a tarball beside the repository, change with no commit.
  const mayLast = warm?.lasts && !confined.some(isBorrowedInstall) && !outside.hasChanged;
  const hasScriptedSetup = command !== undefined && (await isScripted(project, command));
  const isStale = hasScriptedSetup ? changed.length > 0 : changed.some(affectsInstall);
  const isReady = mayLast && !(command && isStale);
  if (command && !isReady && (await job.needsInstall?.(command)) === false)
    throw new NeedlessInstall();
  const unlocked = command && !config.push?.setup && (await unlockedPackage(project, root));
  // With no lockfile, an install keeps whatever it finds that fits.
  if (unlocked && !isReady) for (const path of warm?.installs ?? []) removeTree(path);
  if (command && !isReady) await runSetup(command, project, place, session, supervisor);
  if (unlocked) await noteResolution(user.root, root, unlocked);
  const installed = isReady ? warm : await installedIn(root, secrets);
  const start =
    isReady && confined.length + carried.length === 0 ? clean : await takeSnapshot(repo);
  const edits = await compare(clean, start);
  refuseRewrites(edits.filter(({ path, from }) => from !== null && !confined.includes(path)));

  const close = (): void => {
    for (const path of secrets) removeTree(path);
    slot.release(JSON.stringify({ tree: content.tree, layout, setup, installed } satisfies Note));
  };
  return { ...place, kind: "checkout", repo, start, top: slot.top, hasScriptedSetup, close };
}

/** The parts of the user's Python environment that the checks must do without. */
async function hiddenPackages(changeset: Changeset): Promise<string[]> {
  if (changeset.project.config.push?.setup !== undefined) return [];
  // A partial clone cannot be searched whole.
  const undeclared = await findUndeclared(changeset).catch(ignoreGitError);
  return undeclared?.flatMap(({ hidden }) => hidden) ?? [];
}

/** Returns the paths of its symbolic links. */
async function checkOutCommit(
  root: string,
  { changeset, session, omitted }: Job,
  installs: readonly string[],
): Promise<string[]> {
  const { repo: source, files } = changeset.project;
  const findModule = async (path: string): Promise<SourceRepository | undefined> => {
    const commonDir = await moduleDir(source, path);
    return commonDir ? { root: join(source.root, path), commonDir } : undefined;
  };
  const keeps = (path: string): boolean => installs.includes(path) || isCargoTarget(path);
  const commit = `${files.commit}`;
  const found = await checkOut({ source, commit, omitted, findModule, keeps }, root);
  if (found.emptyModules.length > 0)
    session.warn(`Submodules not fetched here stay empty: ${formatList(found.emptyModules)}.`);
  return found.links;
}

/** Git rewrites no file for new attributes, and leaves the folder of a submodule that is gone. */
function needsNewCheckout({ path, from }: Difference): boolean {
  return path.endsWith(".gitattributes") || from?.startsWith("160000") === true;
}

function refuseClashes(edits: readonly Difference[], all: readonly string[]): void {
  const edited = edits.map(({ path }) => path);
  const lost = clashing(edited, all);
  if (lost.length === 0) return;
  throw new GateError(
    "unavailable",
    `The pushed commit cannot be verified: this disk cannot tell ${formatList(lost)} from another of its files, whose name differs only in case or accents.`,
    "Rename one of the two with git mv, commit, and push again.",
  );
}

function refuseRewrites(rewritten: readonly Difference[]): void {
  if (rewritten.length === 0) return;
  throw new GateError(
    "unavailable",
    `The pushed commit cannot be verified: its set-up rewrote ${formatList(rewritten.map(({ path }) => path))}.`,
    'Run the set-up and commit what it changes, or make "push.setup" a frozen install.',
  );
}
