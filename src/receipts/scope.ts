import type { Trigger } from "../api/verdict.js";
import type { Config } from "../config/schema.js";
import { digest } from "../util/digest.js";
import type { Fingerprint } from "./fingerprint.js";
import type { Pass } from "./store.js";

/** What is known of a check that has just run. */
export interface RunFacts {
  passed: boolean;
  /** Each `prepare` check that it needs has passed in this run. */
  isPrepared: boolean;
  /** A file that it reads changed while it ran. */
  contentMoved: boolean;
  /** Before and after it ran. Undefined if an input could not be told. */
  before: Fingerprint | undefined;
  after: Fingerprint | undefined;
  /** It brings the install up to date before it does its work, as `uv run` does. */
  installsItself: boolean;
  /** `proven` is a working tree that was shown to be as good as a fresh clone. */
  place: "checkout" | "proven" | "unproven";
  /** The installs that a private checkout has yet to confirm. */
  awaitedInstalls?: string[];
}

/** What a pass speaks for. */
export interface PassScope {
  /** The working tree, while its install stays the same. */
  workingTree: boolean;
  /** A fresh clone, and so a push. */
  clone: boolean;
  /** That holds only while a private checkout has got these installs. */
  awaitedInstalls?: string[];
}

/** Whether a run leaves a receipt, and what for. This is where the gate's promise is kept. */
export function scopeOfPass(facts: RunFacts): PassScope | undefined {
  const { before, after, place, awaitedInstalls } = facts;
  if (!facts.passed || !facts.isPrepared || facts.contentMoved) return undefined;
  if (!before || !after || before.toolchain !== after.toolchain) return undefined;
  const sameInstall = before.workingTree === after.workingTree;
  const clone = place !== "unproven" && (before.clone === after.clone || facts.installsItself);
  if (place === "checkout") {
    // A checkout lacks the user's ignored files, so it cannot speak for a run that has them.
    return clone ? { clone, workingTree: after.files.size === 0 } : undefined;
  }
  if (!sameInstall && !facts.installsItself) return undefined;
  return { clone, workingTree: true, ...(awaitedInstalls?.length && { awaitedInstalls }) };
}

/** Runs with equal conditions and content should agree. A private checkout has its own. */
export function conditionsOf(
  { toolchain, narrowedBy, clone, workingTree }: Omit<Pass, "kind" | "content" | "inCheckout">,
  inCheckout: boolean,
): string {
  return digest([toolchain, narrowedBy, inCheckout, inCheckout ? clone : workingTree]);
}

export function wasUnder(pass: Pass, now: Fingerprint, inCheckout: boolean): boolean {
  return conditionsOf(pass, pass.inCheckout) === conditionsOf(now, inCheckout);
}

/** What a pass must speak for. `checkout` demands one that was made in a private checkout. */
export type Demand = "working tree" | "clone" | "checkout";

export function demandOf(trigger: Trigger, { push }: Config): Demand {
  if (trigger !== "push") return "working tree";
  return push?.checkout === "always" ? "checkout" : "clone";
}

/** Whether a pass counts now. */
export function countsFor(
  pass: Omit<Pass, "kind" | "content">,
  now: Fingerprint,
  demand: Demand,
): boolean {
  // A run that left nothing out vouches for any that would.
  const isAsWide = pass.narrowedBy === null || pass.narrowedBy === now.narrowedBy;
  if (pass.toolchain !== now.toolchain || !isAsWide) return false;
  const isConfirmed = (pass.awaitedInstalls ?? []).every((it) => now.checkoutInstalls.includes(it));
  const forClone = pass.clone === now.clone && isConfirmed;
  if (demand !== "working tree") return forClone && (pass.inCheckout || demand === "clone");
  return pass.workingTree === now.workingTree && (forClone || !pass.inCheckout);
}
