import { lstatSync } from "node:fs";
import type { Changeset } from "../changes/changeset.js";
import type { Settings } from "../config/settings.js";
import type { Difference } from "../git/content.js";
import { type Snapshot, takeSnapshot } from "../git/snapshot.js";
import type { Check } from "../project/checks.js";
import { Store } from "../store/store.js";
import { attempt } from "../util/errors.js";
import type { Worktree } from "./worktree.js";

/** A new file only earns a warning; a change to one that was there voids the result. */
export function existedBefore({ from }: Difference): boolean {
  return from !== null;
}

/** Follows how a worktree's content moves while checks run in it. */
export class Drift {
  #latest: Snapshot;
  #looks = 0;
  #touched: Difference[] = [];

  constructor(
    private readonly changeset: Changeset,
    private readonly worktree: Worktree,
  ) {
    this.#latest = worktree.start;
  }

  /** The content at the last look. */
  get latest(): Snapshot {
    return this.#latest;
  }

  async look(): Promise<Snapshot> {
    const turn = ++this.#looks;
    const taking = takeSnapshot(this.worktree.repo);
    this.#touched = this.worktree.written?.().map((path) => ({ path, from: null, to: null })) ?? [];
    const snapshot = await taking;
    // Checks of a group look at once, and an earlier look may end later.
    if (turn === this.#looks) this.#latest = snapshot;
    return snapshot;
  }

  sinceStart(now = this.#latest): Promise<Difference[]> {
    return this.changeset.compare(this.worktree.start, now);
  }

  /** A file that the check reads, and that was written here, even if its bytes are the same again. */
  written(check: Check): Promise<string | undefined> {
    return this.changeset.impact.firstRead(check, this.#touched);
  }

  /** The files that had been written at the last look. */
  get touched(): Difference[] {
    return this.#touched;
  }

  /** In a borrowed worktree, a file that the check may have seen otherwise than the commit has it. */
  async disturbed(check: Check, now: Snapshot): Promise<string | undefined> {
    if (this.worktree.kind !== "borrowed") return undefined;
    return (
      (await this.changeset.impact.firstRead(check, await this.sinceStart(now))) ??
      this.written(check)
    );
  }

  /** How what a check saw here may differ from the content that is being verified. */
  async unverified(now: Snapshot): Promise<Difference[]> {
    const { changeset, worktree } = this;
    if (worktree.kind === "borrowed") return changeset.compare(changeset.content, now);
    return worktree.kind === "own" ? (await this.sinceStart(now)).filter(existedBefore) : [];
  }

  /** A file of `from` that the check reads, and that is no longer the same. */
  async edited(check: Check, from: Snapshot, now = this.#latest): Promise<string | undefined> {
    const moved = await this.changeset.compare(from, now);
    return this.changeset.impact.firstRead(check, moved.filter(existedBefore));
  }
}

/** Returns a way to list the files that are written from now on, if only to undo an edit. */
export function watchWrites(
  { repo: { root }, dir }: Settings,
  paths: readonly string[],
): () => string[] {
  const since = new Store(dir).now();
  return () =>
    paths.filter((path) => {
      const stat = attempt(() => lstatSync(`${root}/${path}`));
      return stat !== undefined && stat.ctimeMs >= since && !stat.isDirectory();
    });
}
