import { join } from "node:path";
import type { Settings } from "../config/settings.js";
import type { Content } from "../git/content.js";
import { otherWorktrees } from "../git/repository.js";
import type { Input, Observation } from "../observe/observation.js";
import type { Signature } from "../results/signature.js";
import { RECEIPTS } from "../store/prune.js";
import { Store, timeName } from "../store/store.js";
import { isUntracked } from "../store/trust.js";
import { digest } from "../util/digest.js";
import { attempt } from "../util/errors.js";

const VERSION = 8;

/** The record that a check passed, or failed. */
export type Receipt = Pass | Failure;

export interface Pass {
  kind: "pass";
  content: Content;
  toolchain: string;
  narrowedBy: string | null;
  /** Present if it speaks for a working tree with this install. */
  workingTree?: string;
  /** Present if it speaks for a fresh clone that is set up like this. */
  clone?: string;
  /** Installs with no lockfile, which a private checkout must get too before it speaks for a clone. */
  awaitedInstalls?: string[];
  inCheckout: boolean;
  /** A set-up that depends on the sources came first. On other sources only a private checkout can tell. */
  hasScriptedSetup?: true;
  /** The variables that the run read, each with a digest of its value. */
  variables?: [name: string, value: string][];
  /** What it or its build read outside the repository. */
  outside?: Input[];
  /** The name of its `Observed`. */
  observed?: string;
}

/** What a run read, whether it passed or not. Its conditions are those of the files that passed. */
export interface Observed extends Omit<Pass, "kind" | "variables" | "outside" | "observed"> {
  kind: "observed";
  observation: Observation;
  /** The place was as good as a fresh clone in every way, so also for what could not be observed. */
  isProven: boolean;
  /** Test files, or exit codes, that have failed without observation too. */
  confirmed: string[];
  /** The inputs outside the repository that a fresh clone may lack. */
  lacking: string[];
  /** What git lacks in the folders that it searched. */
  ignored: string[];
  /** Present if a fresh clone may get other packages. */
  install?: Install | undefined;
}

/** A digest takes time. So a working tree's is made when a push asks, if nothing has changed since the run. */
export type Install =
  { kind: "digest"; digest: string | undefined } | { kind: "folder"; root: string; since: number };

/** The check cannot be observed at all, or with `why` only as a whole. */
export interface Limit {
  kind: "limit";
  content: Content;
  why?: string | undefined;
}

type Stored = Receipt | Note | Observed | Limit;

export interface Failure {
  kind: "failure";
  content: Content;
  /** The run went past an engine's cache, which may still hold a pass. */
  behindCache: boolean;
}

/** What is kept beside the receipts to explain a result. It never stands in for a pass. */
export type Note = Outcome | Flaky | Tally;

/** How many tests of each file ran in a run that passed. */
export interface Tally {
  kind: "tally";
  content: Content;
  ran: Record<string, number>;
  /** A file that it lacks may have run no test. Otherwise that file had a receipt. */
  isWhole: boolean;
}

/** How a check failed, or how it did in a run on the base. It holds none of the output. */
export interface Outcome {
  kind: "outcome";
  content: Content;
  conditions: string;
  passed: boolean;
  signature?: Signature | undefined;
  /** The first few tests that failed, and how many ran if those are all. */
  tests?: string[];
  ran?: number | undefined;
  /** The check has passed on this content too, under whatever conditions. */
  hadPassed?: boolean;
  /** For a run on the base: its time limit, and the test files that it was narrowed to. */
  limitMs?: number;
  files?: string[] | undefined;
}

/** The check has both failed and passed on this content. */
export interface Flaky {
  kind: "flaky";
  content: Content;
  conditions: string;
  toolchain: string;
  tests: string[];
}

/** A receipt's file. Its name is `time-kind-definition-tree-digest`, so most need not be opened. */
export interface ReceiptFile {
  store: Store;
  name: string;
}

/** The receipts of every worktree of the clone. Each worktree writes its own. */
export class ReceiptStore {
  readonly #settings: Settings;
  readonly #own: Store;
  readonly #stores: Store[];
  readonly #folder: string;

  constructor(settings: Settings, kept = RECEIPTS) {
    this.#folder = kept;
    const { repo, folder, dir } = settings;
    this.#settings = settings;
    this.#own = new Store(dir);
    const others = otherWorktrees(repo).map((root) => new Store(join(root, folder)));
    this.#stores = [this.#own, ...others];
  }

  /** Every receipt that nothing has voided. */
  list(): ReceiptFile[] {
    const all = this.#stores.flatMap((store) =>
      store.list(this.#folder).map((name) => ({ store, name })),
    );
    const names = new Set(all.map(({ name }) => name));
    return all.filter(({ name }) => !name.includes(".") && !names.has(`${name}.void`));
  }

  /** Newest first, but those for `tree` before all others. */
  files(kind: Stored["kind"], definition: string, tree: string, all = this.list()): ReceiptFile[] {
    const rank = ({ name }: ReceiptFile): string =>
      `${name.includes(treePart(tree)) ? 1 : 0}${name}`;
    return all
      .filter(({ name }) => name.includes(`-${kind}-${definition}-`))
      .sort((a, b) => (rank(a) < rank(b) ? 1 : -1));
  }

  /** Undefined if the file is damaged or of another version. */
  open<T extends Stored = Receipt>({ store, name }: ReceiptFile): T | undefined {
    const bytes = store.read(`${this.#folder}/${name}`);
    if (!bytes || !name.endsWith(`-${digest(bytes)}`)) return undefined;
    const receipt = attempt(() => JSON.parse(bytes.toString()) as T & { v: number });
    return receipt?.v === VERSION ? receipt : undefined;
  }

  async trusts({ store }: ReceiptFile): Promise<boolean> {
    // Where a failure could not be recorded, an old pass would outlive it.
    return this.#own.isWritable(this.#folder) && isUntracked(this.#settings, store.home);
  }

  add(definition: string, receipt: Stored): string {
    const { tree, edits } = receipt.content;
    const bytes = Buffer.from(JSON.stringify({ v: VERSION, ...receipt, content: { tree, edits } }));
    const name = `${timeName()}-${receipt.kind}-${definition}${treePart(tree)}${digest(bytes)}`;
    this.#own.write(`${this.#folder}/${name}`, bytes);
    return name;
  }

  discard({ store, name }: ReceiptFile): void {
    // A sandbox may let us write to our own worktree only.
    if (!store.remove(`${this.#folder}/${name}`))
      this.#own.write(`${this.#folder}/${name}.void`, "");
  }
}

function treePart(tree: string): string {
  return `-${tree.slice(0, 12)}-`;
}
