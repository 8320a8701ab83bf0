// What an observed run leaves on record.
import type { Content } from "../git/content.js";
import { blindness, type Observation } from "../observe/observation.js";
import { lackingInClone, nameOriginals, outsideInputs } from "../observe/outside.js";
import { ignoredInSearch } from "../observe/stale.js";
import { forgetUnsettled } from "../observe/unsettled.js";
import type { Check } from "../project/checks.js";
import { packagesDigest } from "../receipts/install.js";
import { passOf } from "../receipts/receipts.js";
import { type RunFacts, scopeOfPass } from "../receipts/scope.js";
import type { Install, Observed, Pass } from "../receipts/store.js";
import type { Worktree } from "../run/worktree.js";
import { sawOnlyContent, wasThere } from "./clone-proof.js";
import type { Execution, Reach } from "./execution.js";
import type { ObservedRun } from "./observer.js";

/** A working tree's install that is in doubt, or was when the files that did not run passed. */
function doubtedInstall(
  { kind, root, doubts = [] }: Worktree,
  since: number,
  reusedFrom?: Observed,
): Install | undefined {
  if (kind === "own" && reusedFrom?.install?.kind === "folder") return reusedFrom.install;
  return doubts.some(({ isOfInstall }) => isOfInstall)
    ? { kind: "folder", root, since }
    : undefined;
}

async function reachOf(
  run: Execution,
  check: Check,
  observation: Observation,
  content: Content,
): Promise<Reach> {
  const { repo, files } = run.plan.changeset.project;
  const { root, top } = run.worktree;
  const observations = await run.plan.receipts.observations();
  const world = await observations.world(check, content, repo.root);
  if (top) {
    const { view } = await observations.world(check, content, root);
    nameOriginals(observation, view, top, repo.root);
  }
  const inputs = outsideInputs(observation, world.view);
  if (inputs.length === 0) return { inputs, lacking: [] };
  const declared = await (await import("../checkout/outside.js")).outwardPaths(files);
  const paths = inputs.map(([, name]) => name);
  return { inputs, lacking: lackingInClone(paths, observation, world, check.command, declared) };
}

/** Keeps the observation. Returns what a pass is to hold of it, and the place that it counts for. */
export async function recordObservation(
  run: Execution,
  check: Check,
  { observation, made, reusedFrom, confirmed = [] }: ObservedRun & { observation: Observation },
  content: Content,
  facts: RunFacts & { isInstallProven: boolean },
): Promise<Pick<RunFacts, "place"> & { more: Pick<Pass, "observed" | "variables"> }> {
  const inCheckout = facts.place === "checkout";
  const observations = await run.plan.receipts.observations();
  const { root, hasScriptedSetup } = run.worktree;
  const { view } = await observations.world(check, content, root);
  const since = run.startedAt.get(check) ?? Date.now();
  // Nobody else writes to a private checkout.
  if (!inCheckout) {
    const moved = await run.plan.changeset.compare(content, run.drift.latest);
    forgetUnsettled(observation, view, since, moved);
  }
  const reach = await reachOf(run, check, observation, content);
  run.reaches.set(check, reach);
  // Files that did not run speak for no more than they did before.
  const isSound =
    facts.isInstallProven && (inCheckout || !reusedFrom || reusedFrom.clone !== undefined);
  const isProven =
    facts.place !== "unproven" && isSound && !run.lacking(check) && (reusedFrom?.isProven ?? true);
  const doubted = doubtedInstall(run.worktree, since, reusedFrom);
  const isShown =
    isProven ||
    (isSound &&
      !doubted &&
      !blindness(observation) &&
      (await sawOnlyContent(run, check, { observation, made }, content)));
  const placeIf = (holds: boolean): RunFacts["place"] =>
    inCheckout ? "checkout" : holds ? "proven" : "unproven";
  // Each file is held against the place that it would run in, so only the install has to be proven.
  const scope = scopeOfPass({ ...facts, passed: true, place: placeIf(isSound) });
  const variables = observation.inputs.flatMap(([kind, name, value]) =>
    kind === "variable" ? [[name, value] as [string, string]] : [],
  );
  if (!scope || !facts.after) return { place: placeIf(isShown), more: { variables } };
  const seenBefore = reusedFrom && new Set(reusedFrom.ignored);
  // A tool has not seen what its command made later, or what came since it last ran.
  const wasSeen = (path: string): boolean =>
    (seenBefore?.has(path) ?? true) && wasThere(run, path, since);
  const observed = observations.add(check, {
    ...passOf(content, facts.after, scope, inCheckout),
    kind: "observed",
    isProven,
    confirmed,
    lacking: reach.lacking,
    ignored: ignoredInSearch(observation, view).filter(wasSeen),
    install: hasScriptedSetup
      ? { kind: "digest", digest: packagesDigest(observation, view) }
      : doubted,
    observation,
  });
  return { place: placeIf(isShown), more: { observed, variables } };
}
