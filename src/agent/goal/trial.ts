// Runs checks in a private copy of the working tree, with some of its files as they were.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CheckResult } from "../../api/verdict.js";
import { removeTree, statOf } from "../../checkout/mirror.js";
import { runSetup, setupCommand } from "../../checkout/setup.js";
import { WorkingCopy } from "../../checkout/working-copy.js";
import { findRepository } from "../../git/repository.js";
import type { TestEntry } from "../../probe/entry.js";
import { Supervisor } from "../../process/supervisor.js";
import { LIGHT } from "../../process/watchdog.js";
import { type Check, prepares } from "../../project/checks.js";
import { checkEnvironment, type Place } from "../../project/environment.js";
import { loadProject, type Project } from "../../project/load.js";
import type { KeptFailure, Results } from "../../results/results.js";
import { runOnce } from "../../run/check.js";
import { Session } from "../../run/session.js";
import { timeLimit } from "../../system/clock.js";
import { digest } from "../../util/digest.js";
import { toMilliseconds } from "../../util/duration.js";
import { foreseen } from "../../util/errors.js";

/** Files that are to differ from the working tree, by their path from the root. */
export type Overlay = ReadonlyMap<string, Buffer | undefined>;

export interface RanTest extends Pick<TestEntry, "name" | "status"> {
  file: string | null;
}

export interface Outcome {
  result: CheckResult;
  passed: boolean;
  /** `failures` and `tests` are all that there is. */
  isComplete: boolean;
  failures: KeptFailure[];
  tests: RanTest[];
}

export class Trial {
  readonly #session: Session;
  readonly #supervisor: Supervisor;
  readonly #copy: WorkingCopy;
  #place: Place | undefined;
  #applied: Overlay = new Map();
  /** For each `prepare` check, the files that it last passed on. */
  readonly #prepared = new Map<Check, string>();

  constructor(
    private readonly project: Project,
    private readonly now: { head: string | undefined; base: string | null },
    signal: AbortSignal,
  ) {
    const limit = timeLimit(toMilliseconds(project.config.timeout ?? "30m"));
    this.#session = new Session({ signal: AbortSignal.any([signal, limit]) });
    this.#copy = new WorkingCopy(project);
    this.#supervisor = new Supervisor(LIGHT, project.config.spare);
  }

  /** With `files`, a runner that can be narrowed runs only those. */
  async run(check: Check, overlay: Overlay, files?: readonly string[]): Promise<Outcome> {
    const place = await this.#open(overlay);
    const state = digest([...overlay].map(([path, bytes]) => [path, bytes && digest(bytes)]));
    for (const maker of this.project.checks) {
      if (!prepares(maker, check) || this.#prepared.get(maker) === state) continue;
      const made = await this.#once(maker, place);
      if (!made.passed) return { ...made, isComplete: false };
      this.#prepared.set(maker, state);
    }
    return this.#once(check, place, files);
  }

  /** The checks that the project would have with these files. */
  async checksWith(overlay: Overlay): Promise<readonly Check[]> {
    const repo = await findRepository((await this.#open(overlay)).dir);
    const project = await loadProject(repo, {}).catch(foreseen);
    return "checks" in project ? project.checks : [];
  }

  /** Replaces the installs with what the project's set-up makes. False if that cannot be done. */
  async reinstall(installs: readonly string[]): Promise<boolean> {
    const command = await setupCommand(this.project);
    if (!command) return false;
    const place = await this.#open(new Map());
    for (const path of installs) removeTree(join(place.root, path));
    this.#prepared.clear();
    const setup = runSetup(command, this.project, place, this.#session, this.#supervisor);
    return (await setup.then(() => true, foreseen)) === true;
  }

  get wasStopped(): boolean {
    return this.#session.stop !== undefined;
  }

  async close(): Promise<void> {
    await this.#supervisor.close();
    this.#copy.close();
    this.#session.close();
  }

  async #open(overlay: Overlay): Promise<Place> {
    this.#place ??= await this.#copy.refresh(this.now.head);
    for (const path of new Set([...this.#applied.keys(), ...overlay.keys()])) {
      const [own, copy] = [join(this.project.repo.root, path), join(this.#place.root, path)];
      const stat = statOf(own);
      const bytes = overlay.has(path) || !stat?.isFile() ? overlay.get(path) : readFileSync(own);
      removeTree(copy);
      // Python tells two versions of a file apart only by their second and their size.
      removeTree(join(dirname(copy), "__pycache__"));
      if (!bytes) continue;
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(copy, bytes, { mode: stat?.mode ?? 0o755 });
    }
    this.#applied = overlay;
    await this.#copy.trackAll();
    return this.#place;
  }

  async #once(check: Check, place: Place, files?: readonly string[]): Promise<Outcome> {
    const { root, dir } = place;
    const present = files?.map((path) => join(root, path)).filter(existsSync);
    const tests: RanTest[] = [];
    let results: Results | undefined;
    this.#supervisor.announceRun();
    const launch = {
      session: this.#session,
      supervisor: this.#supervisor,
      signal: this.#session.signal,
      root,
      dir,
      env: checkEnvironment(check, this.project.config, place, this.now.base),
      grouped: false,
      request: present ? { files: present } : {},
      onTest: ({ name, status }: TestEntry, file: string | null) =>
        tests.push({ name, status, file }),
      onResults: (all: Results) => (results = all),
    };
    const result = await runOnce(check, launch, "run");
    const failures = results?.failures ?? [];
    const isComplete = results?.isComplete === true && failures.length === results.failureCount;
    return { result, passed: result.status === "passed", isComplete, failures, tests };
  }
}
