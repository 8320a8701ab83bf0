// Receipts that rest on what a run read: for a whole check, and for each of its files.

import { carriedMatcher } from "../changes/carried.js";
import type { Changeset } from "../changes/changeset.js";
import type { Content, Difference } from "../git/content.js";
import { ignoreGitError } from "../git/git.js";
import {
  blindness,
  type Input,
  type Observation,
  presentValue,
  unitsOf,
  type World,
} from "../observe/observation.js";
import {
  firstFound,
  firstNoticed,
  ignoredInSearch,
  type Known,
  Staleness,
} from "../observe/stale.js";
import { Listing, View } from "../observe/view.js";
import { type Check, prepares } from "../project/checks.js";
import { ownEnvironment } from "../project/environment.js";
import { OBSERVED } from "../store/prune.js";
import { definitionOf, type Fingerprint } from "./fingerprint.js";
import { hasSamePackages } from "./install.js";
import { countsFor, type Demand } from "./scope.js";
import { type Observed, type Pass, ReceiptStore } from "./store.js";

/** Which of a check's files, and of its calls of linters and typecheckers, need not run. */
export interface Selection {
  from: Observed;
  reused: string[];
  calls: string[];
  /** Those that passed once and must run again, each with the reason. */
  due: [path: string, reason: string][];
  /** Why all must run, if they must. */
  whole?: string | undefined;
  known?: Known;
}

/** The packages are yet to be compared. That comes last, since it takes longest. */
function knownOf({ install, inCheckout, lacking }: Observed, demand: Demand): Known {
  if (demand === "working tree") return {};
  return { lacking: new Set(inCheckout ? [] : lacking), hasSamePackages: install !== undefined };
}

export class Observations {
  readonly #store: ReceiptStore;
  readonly #listings = new WeakMap<Content, Promise<Listing>>();
  readonly #opened = new Map<string, Observed | undefined>();

  constructor(
    private readonly changeset: Changeset,
    private readonly base: string | null,
  ) {
    this.#store = new ReceiptStore(changeset.project, OBSERVED);
  }

  /** The content in a folder on disk, or with `carried` in a fresh clone that gets those files too. */
  async world(
    check: Check,
    content: Content,
    root: string,
    carried?: (path: string) => boolean,
  ): Promise<World> {
    const { project } = this.changeset;
    const listing = this.#listings.get(content) ?? Listing.of(project.repo.root, content);
    this.#listings.set(content, listing);
    const view = new View(root, await listing, carried);
    return { view, env: ownEnvironment(check, project, this.base) };
  }

  /** The check's last observed run, whether it passed or not. */
  latest(check: Check): Promise<Observed | undefined> {
    return this.#open(check, () => true);
  }

  add(check: Check, observed: Observed): string {
    return this.#store.add(definitionOf(this.changeset.project, check), observed);
  }

  discardAll(check: Check): void {
    const definition = definitionOf(this.changeset.project, check);
    for (const file of this.#store.files("observed", definition, "")) this.#store.discard(file);
  }

  /** One of the differences that the last run of any of the checks would have noticed. */
  async noticed(
    checks: readonly Check[],
    differences: readonly Difference[],
  ): Promise<string | undefined> {
    for (const check of checks) {
      const seen = (await this.latest(check))?.observation;
      const path = seen && (firstNoticed(seen, differences) ?? firstFound(seen, differences));
      if (path) return path;
    }
    return undefined;
  }

  async areAsRead(check: Check, inputs: readonly Input[]): Promise<boolean> {
    const { project, content } = this.changeset;
    const world = await this.world(check, content, project.repo.root);
    return inputs.every(([kind, name, value]) => presentValue(kind, name, world) === value);
  }

  /** Whether a pass holds on the changeset's content, which differs so from its own. */
  async holds(
    check: Check,
    pass: Pass,
    differences: readonly Difference[],
    demand: Demand,
  ): Promise<boolean> {
    const { project, content, impact } = this.changeset;
    const record = await this.#open(check, (name) => name === pass.observed);
    if (!record) return differences.length === 0;
    const { observation, isProven } = record;
    const isSame = async (): Promise<boolean> =>
      (await impact.firstRead(check, differences)) === undefined;
    // What a build would make of other content is not known.
    const builds = project.checks.filter((it) => prepares(it, check));
    const isBuilt = builds.length > 0;
    if ((isBuilt || blindness(observation)) && !(await isSame())) return false;
    const isClone = demand !== "working tree";
    if (firstFound(observation, differences) || (await this.noticed(builds, differences)))
      return false;
    if (isClone && (isBuilt || (isProven && (await isSame()))))
      return firstNoticed(observation, differences) === undefined;
    const carried = isClone ? carriedMatcher(project) : undefined;
    const world = await this.world(check, content, project.repo.root, carried);
    const staleness = new Staleness(observation, world);
    // Build output may differ from run to run, so it is not compared.
    if (isBuilt) return !firstNoticed(observation, differences) && !staleness.ofSources();
    if (unitsOf(observation).some((unit) => staleness.of(unit))) return false;
    return staleness.newFile() === undefined || isSame();
  }

  /** The run that a pass rests on, if it would come out the same in a private checkout as that is now. */
  async heldIn(
    check: Check,
    pass: Pass,
    now: Fingerprint,
    demand: Demand,
    root: string,
  ): Promise<Observation | undefined> {
    const record = await this.#open(check, (name) => name === pass.observed);
    if (!record || !countsFor(record, now, demand) || blindness(record.observation))
      return undefined;
    const { observation } = record;
    const world = await this.world(check, this.changeset.content, root);
    const staleness = new Staleness(observation, world, knownOf(record, demand));
    const seen = new Set(record.ignored);
    const holds =
      !unitsOf(observation).some((unit) => staleness.of(unit)) &&
      staleness.newFile() === undefined &&
      ignoredInSearch(observation, world.view).every((path) => seen.has(path)) &&
      hasSamePackages(record, world.view, now);
    return holds ? observation : undefined;
  }

  /** The last run, if it left entries in Jest's cache that still hold. */
  async lastWithValidCache(
    check: Check,
    now: Fingerprint,
    demand: Demand,
    world: () => Promise<World>,
  ): Promise<Observation | undefined> {
    const from = await this.latest(check);
    if (!from?.observation.cachedAt || !countsFor(from, now, demand)) return undefined;
    if (from.workingTree !== now.workingTree) return undefined;
    const { observation } = from;
    const { shared, indivisible } = observation;
    const staleness = new Staleness(observation, await world());
    // Where ts-jest checks types, a new file may declare a global one.
    const change = staleness.of(shared) ?? (indivisible && staleness.newFile([shared]));
    return change ? undefined : observation;
  }

  /** `world` is where the check is about to run on `content`, after its build. */
  async select(
    check: Check,
    now: Fingerprint,
    demand: Demand,
    content: Content,
    world: () => Promise<World>,
  ): Promise<Selection | undefined> {
    const from = await this.latest(check);
    if (!from) return undefined;
    const { shared, files, calls, indivisible } = from.observation;
    if (Object.keys({ ...files, ...calls }).length === 0) return undefined;
    const none = (whole: string): Selection => ({ from, reused: [], calls: [], due: [], whole });
    if (!countsFor(from, now, demand)) return none("the last run had another install or toolchain");
    if (indivisible) return none(indivisible);
    const { compare, impact } = this.changeset;
    const differences = await compare(from.content, content).catch(ignoreGitError);
    const isSame =
      differences !== undefined &&
      (from.isProven || demand === "working tree") &&
      (await impact.firstRead(check, differences)) === undefined;
    const [here, known] = [await world(), knownOf(from, demand)];
    const staleness = new Staleness(from.observation, here, known);
    const whole = staleness.of(shared) ?? (isSame ? undefined : shared.blind);
    if (whole) return none(whole);
    const { install } = from;
    // The next record names only one working tree.
    const isElsewhere = install?.kind === "folder" && install.root !== here.view.root;
    if (demand === "working tree" ? isElsewhere : !hasSamePackages(from, here.view, now))
      return none("the last run may have had other packages");
    // A tool's search may come upon a new file of a build's or an install's, which git ignores.
    const mayBeBuilt =
      known.hasSamePackages ||
      (!isSame && this.changeset.project.checks.some((it) => prepares(it, check)));
    // What was not observed may take a tool's output.
    const held = Object.entries(mayBeBuilt || shared.blind ? {} : calls).flatMap(([name, unit]) =>
      (staleness.of(unit) ?? staleness.newFile([shared, unit])) ? [] : name,
    );
    const selection: Selection = { from, reused: [], calls: held, due: [], known };
    const source = Object.values(files).some((it) => it.usesBuild)
      ? staleness.newFile([shared])
      : undefined;
    for (const [path, unit] of Object.entries(files)) {
      const reason =
        staleness.of(unit) ??
        (isSame ? undefined : unit.blind) ??
        (unit.usesBuild && source && `${source} is new, and may be built`) ??
        (unit.leaves && `it leaves ${unit.leaves[0]} changed for other files`);
      if (reason) selection.due.push([path, reason]);
      else selection.reused.push(path);
    }
    return selection;
  }

  async #open(check: Check, isWanted: (name: string) => boolean): Promise<Observed | undefined> {
    const definition = definitionOf(this.changeset.project, check);
    const file = this.#store.files("observed", definition, "").find(({ name }) => isWanted(name));
    if (!file || !(await this.#store.trusts(file))) return undefined;
    if (!this.#opened.has(file.name)) this.#opened.set(file.name, this.#store.open<Observed>(file));
    return this.#opened.get(file.name);
  }
}
