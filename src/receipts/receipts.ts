import type { CheckResult } from "../api/verdict.js";
import type { Changeset } from "../changes/changeset.js";
import type { Content, Difference } from "../git/content.js";
import { ignoreGitError } from "../git/git.js";
import { variableValue } from "../observe/variables.js";
import { type Check, toolsOf } from "../project/checks.js";
import { ownEnvironment } from "../project/environment.js";
import { OBSERVED } from "../store/prune.js";
import {
  definitionOf,
  type Fingerprint,
  type FingerprintContext,
  fingerprintOf,
  withPreparers,
} from "./fingerprint.js";
import type { Observations } from "./observed.js";
import { countsFor, demandOf, type PassScope } from "./scope.js";
import {
  type Limit,
  type Note,
  type Pass,
  type Receipt,
  type ReceiptFile,
  ReceiptStore,
} from "./store.js";

/** Comparing with another tree costs a git call, and an old tree rarely differs in docs alone. */
const MOST_TREES_COMPARED = 8;
const MOST_PASSES_COMPARED = 20;
const MOST_NOTES_COMPARED = 50;
const MOST_OBSERVED_COMPARED = 3;

export function flakyFields(tests: string[]): Pick<CheckResult, "flaky" | "flakyTests"> {
  return { flaky: true, ...(tests.length > 0 && { flakyTests: tests }) };
}

export function passOf(
  content: Content,
  now: Fingerprint,
  scope: PassScope,
  inCheckout: boolean,
): Pass {
  return {
    kind: "pass",
    content,
    toolchain: now.toolchain,
    narrowedBy: now.narrowedBy,
    ...(scope.workingTree && { workingTree: now.workingTree }),
    ...(scope.clone && { clone: now.clone }),
    ...(scope.awaitedInstalls && { awaitedInstalls: scope.awaitedInstalls }),
    inCheckout,
  };
}

/** Remembers on which content each check passed, and tells whether that still counts. */
export class Receipts {
  readonly #changeset: Changeset;
  readonly #context: FingerprintContext;
  readonly #store: ReceiptStore;
  readonly #narrowed = new Set<Check>();
  readonly #bypassing = new Set<Check>();
  /** What planning has looked up. Nothing runs meanwhile, so hundreds of checks can share it. */
  readonly #seen = new Map<string, unknown>();
  #listed: ReceiptFile[] | undefined;
  #observations: Observations | undefined;

  constructor(changeset: Changeset, base: string | null, signal: AbortSignal) {
    this.#changeset = changeset;
    const { project, absent } = changeset;
    this.#context = { project, base, absent, signal, narrowed: this.#narrowed };
    this.#store = new ReceiptStore(project);
  }

  fingerprint(check: Check): Promise<Fingerprint | undefined> {
    return fingerprintOf(check, this.#context);
  }

  /** This run of the check leaves out what passed at the base, so it counts for that base only. */
  narrow(check: Check): void {
    this.#narrowed.add(check);
  }

  /** This run of the check goes past an engine's cache, which keeps its pass if the run fails. */
  bypass(check: Check): void {
    this.#bypassing.add(check);
  }

  /** The check's receipts for any content, newest first. */
  *history(check: Check): Generator<Receipt> {
    const files = [...this.#files("pass", check), ...this.#files("failure", check)];
    for (const file of files.toSorted((a, b) => (a.name < b.name ? 1 : -1))) {
      const receipt = this.#store.open(file);
      if (receipt) yield receipt;
    }
  }

  /** How the changeset's content differs from those that the check last passed on, newest first. */
  async sincePasses(check: Check): Promise<Difference[][]> {
    const { content, compare } = this.#changeset;
    const lists: Difference[][] = [];
    for (const receipt of this.history(check)) {
      if (receipt.kind === "failure") continue;
      const list = await compare(receipt.content, content).catch(ignoreGitError);
      if (list && lists.push(list) === MOST_PASSES_COMPARED) break;
    }
    return lists;
  }

  /** Whether the check has passed on the changeset's content, under the present conditions. */
  async cover(check: Check, trigger = this.#changeset.trigger): Promise<boolean> {
    const files = this.#files("pass", check, this.#listing());
    const now = files.length > 0 && (await fingerprintOf(check, this.#context, this.#seen));
    if (!now) return false;
    const { project, content, compare, impact } = this.#changeset;
    const demand = demandOf(trigger, project.config);
    const env = ownEnvironment(check, project, this.#context.base);
    const accepts = (it: Receipt): boolean =>
      it.kind === "pass" &&
      countsFor(it, now, demand) &&
      (it.variables ?? []).every(([name, value]) => variableValue(env, name) === value);
    let opened = 0;
    return this.#anyFor(check, content, files, accepts, async (pass) => {
      const outside = pass.kind === "pass" && pass.outside;
      if (outside && !(await (await this.observations()).areAsRead(check, outside))) return false;
      const differences = await compare(pass.content, content);
      if (differences.length === 0 && demand !== "working tree") return true;
      const isObserved = pass.kind === "pass" && pass.observed && project.config.observe !== false;
      const isSame = async (): Promise<boolean> =>
        (await impact.firstRead(check, differences)) === undefined;
      // A pass that leaned on receipts for single files is no pass of all for who wants none.
      if (!isObserved) return !("observed" in pass) && isSame();
      const needsSetup = pass.hasScriptedSetup && demand !== "working tree";
      if ((++opened > MOST_OBSERVED_COMPARED || needsSetup) && !(await isSame())) return false;
      return (await this.observations()).holds(check, pass, differences, demand);
    });
  }

  /** A pass from elsewhere for which a private checkout has all that it read, as one for a clone. */
  async confirmedIn(
    check: Check,
    root: string,
  ): Promise<{ pass: Pass; writes: boolean } | undefined> {
    const { project, content, trigger } = this.#changeset;
    const mayHold = this.#wasObserved(check) && !(await this.hasFailed(check));
    const now = mayHold && (await this.fingerprint(check));
    if (!now) return undefined;
    const [observations, demand] = [await this.observations(), demandOf(trigger, project.config)];
    for (const file of this.#files("pass", check).slice(0, MOST_OBSERVED_COMPARED)) {
      const pass = this.#store.open<Pass>(file);
      if (!pass?.observed || !(await this.#store.trusts(file))) continue;
      const seen = await observations.heldIn(check, pass, now, demand, root);
      const { workingTree: _, ...rest } = pass;
      if (seen) return { pass: { ...rest, content, clone: now.clone }, writes: !!seen.writes };
    }
    return undefined;
  }

  async observations(): Promise<Observations> {
    const { Observations } = await import("./observed.js");
    this.#observations ??= new Observations(this.#changeset, this.#context.base);
    return this.#observations;
  }

  /** One of the differences that the check or its build was last seen to read, whatever its name says. */
  async seenToRead(check: Check, differences: readonly Difference[]): Promise<string | undefined> {
    const { project } = this.#changeset;
    if (differences.length === 0) return undefined;
    const known = withPreparers(project, check).filter((it) => this.#wasObserved(it));
    return known.length > 0 ? (await this.observations()).noticed(known, differences) : undefined;
  }

  /** A path that the check was last seen to read, and that a fresh clone may lack. */
  async seenOutside(check: Check): Promise<string | undefined> {
    if (!this.#wasObserved(check)) return undefined;
    return (await (await this.observations()).latest(check))?.lacking[0];
  }

  /** Whether it runs tests that could be observed, and never have been in this clone. */
  awaitsObserving(check: Check): boolean {
    const isObservable = toolsOf(check).some(
      ({ kinds, language = "node" }) => kinds[0] === "test" && /node|python/.test(language),
    );
    if (!isObservable || this.#changeset.project.config.observe === false) return false;
    return !this.#wasObserved(check) && !this.observingLimit(check);
  }

  #wasObserved(check: Check): boolean {
    const { project } = this.#changeset;
    if (project.config.observe === false) return false;
    const store = new ReceiptStore(project, OBSERVED);
    return store.files("observed", definitionOf(project, check), "").length > 0;
  }

  /** From now on the check is not observed, or with `why` only as a whole. */
  limitObserving(check: Check, why?: string): void {
    const { project, content } = this.#changeset;
    this.#store.add(definitionOf(project, check), { kind: "limit", content, why });
  }

  observingLimit(check: Check): Limit | undefined {
    const [file] = this.#store.files("limit", definitionOf(this.#changeset.project, check), "");
    return file && this.#store.open<Limit>(file);
  }

  async voidAll(check: Check): Promise<void> {
    for (const file of this.#files("pass", check)) this.#store.discard(file);
    (await this.observations()).discardAll(check);
  }

  /** Whether the check has passed on that content, under whatever conditions. */
  passedOn(check: Check, content: Content): Promise<boolean> {
    return this.#anyFor(check, content, this.#files("pass", check), () => true);
  }

  /** Whether the check has failed on the changeset's content, under whatever conditions. */
  hasFailed(check: Check): Promise<boolean> {
    const files = this.#files("failure", check, this.#listing());
    return this.#anyFor(check, this.#changeset.content, files, () => true);
  }

  record(check: Check, pass: Pass): void {
    this.#store.add(definitionOf(this.#changeset.project, check), pass);
  }

  /** After a failure on this content, no earlier pass on it counts, under whatever conditions. Returns those. */
  async recordFailure(check: Check, content: Content): Promise<Pass[]> {
    const voided: Pass[] = [];
    for (const [at, file] of this.#files("pass", check).entries()) {
      const receipt = this.#store.open<Pass>(file);
      const same = receipt && (await this.#sameFor(check, receipt.content, content));
      // It may hold by what it read, and the failure shows that to be not all.
      if (
        same !== false ||
        (receipt && at < MOST_OBSERVED_COMPARED && (await this.#holdsNow(check, receipt)))
      )
        this.#store.discard(file);
      if (receipt && same) voided.push(receipt);
    }
    const failure = { kind: "failure", content, behindCache: this.#bypassing.has(check) } as const;
    this.#store.add(definitionOf(this.#changeset.project, check), failure);
    return voided;
  }

  note(check: Check, note: Note): void {
    this.#store.add(definitionOf(this.#changeset.project, check), note);
  }

  /** The check's notes on that content, under whatever conditions. */
  async notesOn<Kind extends Note["kind"]>(
    kind: Kind,
    check: Check,
    content: Content,
    all?: ReceiptFile[],
  ): Promise<(Note & { kind: Kind })[]> {
    const definition = definitionOf(this.#changeset.project, check);
    const files = this.#store.files(kind, definition, content.tree, all);
    const trees = new Set<string>();
    const found: (Note & { kind: Kind })[] = [];
    for (const file of files.slice(0, MOST_NOTES_COMPARED)) {
      const note = this.#store.open<Note & { kind: Kind }>(file);
      if (!note) continue;
      if (trees.add(note.content.tree).size > MOST_TREES_COMPARED) break;
      const same = await this.#sameFor(check, note.content, content);
      if (same && (await this.#store.trusts(file))) found.push(note);
    }
    return found;
  }

  /** What a pass that is reused must say, if the check has also failed on the changeset's content. */
  async flakiness(check: Check): Promise<Pick<CheckResult, "flaky" | "flakyTests">> {
    const notes = await this.notesOn("flaky", check, this.#changeset.content, this.#listing());
    const now = notes.length > 0 && (await fingerprintOf(check, this.#context, this.#seen));
    const note = now && notes.find(({ toolchain }) => toolchain === now.toolchain);
    return note ? flakyFields(note.tests) : {};
  }

  async #holdsNow(check: Check, pass: Pass): Promise<boolean> {
    const { compare, content, trigger, project } = this.#changeset;
    const differences =
      pass.observed && (await compare(pass.content, content).catch(ignoreGitError));
    const demand = demandOf(trigger, project.config);
    return Boolean(
      differences && (await (await this.observations()).holds(check, pass, differences, demand)),
    );
  }

  /** The store as planning found it. */
  #listing(): ReceiptFile[] {
    this.#listed ??= this.#store.list();
    return this.#listed;
  }

  #files(kind: Receipt["kind"], check: Check, all?: ReceiptFile[]): ReceiptFile[] {
    const { project, content } = this.#changeset;
    return this.#store.files(kind, definitionOf(project, check), content.tree, all);
  }

  async #anyFor(
    check: Check,
    content: Content,
    files: readonly ReceiptFile[],
    counts: (receipt: Receipt) => boolean,
    holds = (receipt: Receipt): Promise<boolean | undefined> =>
      this.#sameFor(check, receipt.content, content),
  ): Promise<boolean> {
    const trees = new Set<string>();
    for (const file of files) {
      const receipt = this.#store.open(file);
      if (!receipt || !counts(receipt)) continue;
      if (trees.add(receipt.content.tree).size > MOST_TREES_COMPARED) break;
      const [same, trusted] = await Promise.all([
        holds(receipt).catch(ignoreGitError),
        this.#store.trusts(file),
      ]);
      if (same && trusted) return true;
    }
    return false;
  }

  /** Whether two contents agree in all that the check reads. Undefined if git cannot tell. */
  #sameFor(check: Check, one: Content, other: Content): Promise<boolean | undefined> {
    const { compare, impact } = this.#changeset;
    // Git may have pruned the tree of an old receipt.
    return compare(one, other)
      .then(async (differences) => (await impact.firstRead(check, differences)) === undefined)
      .catch(ignoreGitError);
  }
}
