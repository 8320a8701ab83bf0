import { posix } from "node:path";
import type { Check } from "../config/checks.js";
import type { Project } from "../config/project.js";
import type { Difference } from "../git/content.js";
import { globMatcher, type Matcher, reachesInto } from "../glob.js";
import type { Change } from "../verdict.js";
import { type Classified, pathClassifier } from "./classify.js";
import { isManifest } from "./manifests.js";

/**
 * Answers the one question behind "is this check due?", "does this receipt still hold?" and "did
 * the content move under the check?": is any of these differences something that the check reads?
 */
export class Impact {
  readonly #project: Project;
  readonly #byPath: (path: string) => Classified;
  /** The guard's answers so far: why a would-be doc is none, or undefined if it is one. */
  readonly #guarded = new Map<string, Promise<string | undefined>>();
  readonly #scopes = new Map<Check, Matcher>();

  constructor(project: Project) {
    this.#project = project;
    this.#byPath = pathClassifier(project.config.classify, project.folder);
  }

  /** A path among the differences that the check reads. */
  async firstRead(check: Check, all: readonly Difference[]): Promise<string | undefined> {
    const differences = check.share && all.length > 0 ? await check.share.reads(all) : all;
    if (check.paths) {
      const inScope = this.#scope(check, check.paths);
      const leadsIn = ({ path, from, to }: Difference): boolean =>
        [from, to].some((entry) => entry && !entry.startsWith("100")) &&
        reachesInto(check.paths ?? [], this.#project.folder, path);
      // A submodule or a link is one path to git, and a whole folder to the globs.
      return differences.find((it) => inScope(it.path) || leadsIn(it))?.path;
    }
    if (check.docs) return differences[0]?.path;
    // The guard searches the whole repository, so it runs only when the paths leave it open.
    const plain = differences.find((difference) => this.#quick(difference).class !== "docs");
    return (plain ?? (await this.classify(differences)).find((it) => it.class !== "docs"))?.path;
  }

  /** All of the differences that the check reads. */
  async allRead(check: Check, differences: readonly Difference[]): Promise<Difference[]> {
    // One search answers for all the would-be docs.
    if (!check.paths && !check.docs) await this.classify(differences);
    const paths = await Promise.all(differences.map((one) => this.firstRead(check, [one])));
    return differences.filter((_, at) => paths[at] !== undefined);
  }

  async classify(differences: readonly Difference[]): Promise<Change[]> {
    const changes = differences.map((difference) => this.#quick(difference));
    this.#guard(changes.filter(({ tentative }) => tentative).map(({ path }) => path));
    const settled: Change[] = [];
    for (const { tentative, ...change } of changes) {
      const reason = tentative ? await this.#guarded.get(change.path) : undefined;
      settled.push(reason ? { path: change.path, class: "runtime", reason } : change);
    }
    return settled;
  }

  /** The classes by path alone, for a summary that is not worth a search. */
  estimate(differences: readonly Difference[]): Change[] {
    return differences.map((difference) => {
      const { tentative: _, ...change } = this.#quick(difference);
      return change;
    });
  }

  #quick({ path, from, to }: Difference): Classified {
    const classified = this.#byPath(path);
    const plain = [from, to].every((entry) => entry === null || entry.startsWith("100644"));
    if (plain || !classified.tentative) return classified;
    return { path, class: "runtime", reason: "link, submodule or executable", tentative: false };
  }

  #guard(paths: readonly string[]): void {
    const unasked = paths.filter((path) => !this.#guarded.has(path));
    if (unasked.length === 0) return;
    const { checks } = this.#project;
    const commands = [...new Set(checks.filter(({ docs }) => !docs).map(({ command }) => command))];
    const answers = import("./guard.js").then(({ guardDocs }) =>
      guardDocs(unasked, this.#project, commands),
    );
    for (const path of unasked) {
      const doubt = (): string => "the search for its name failed";
      this.#guarded.set(
        path,
        answers.then((reasons) => reasons.get(path), doubt),
      );
    }
  }

  #scope(check: Check, globs: readonly string[]): Matcher {
    const known = this.#scopes.get(check);
    if (known) return known;
    const { folder, configPath } = this.#project;
    const matches = globMatcher(globs, folder);
    const home = `${posix.join("/", folder, check.cwd)}/`;
    const isAbove = (path: string): boolean => home.startsWith(posix.join("/", path, "../"));
    const scope: Matcher = (path) =>
      matches(path) || path === configPath || (isManifest(path) && isAbove(path));
    this.#scopes.set(check, scope);
    return scope;
  }
}
