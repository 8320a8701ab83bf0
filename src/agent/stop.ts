import { digest } from "../digest.js";
import { comparer, type Difference } from "../git/content.js";
import { findRepository } from "../git/repository.js";
import { takeSnapshot } from "../git/snapshot.js";
import type { Assessment, Stop } from "./assess.js";
import { ALLOW, type Answer, type Context, notVerified } from "./context.js";
import type { SessionFile, Turn } from "./turn.js";

const MAX_BLOCKS = 3;

/** Decides whether the agent may end its turn. */
export async function onStop(context: Context, signal: AbortSignal): Promise<Answer> {
  const onRecord = context.known?.[0].startOf(context.known[1]) && context.known;
  const [file, turn] = onRecord || (await (await import("./begin.js")).beginAtBase(context));
  const repo = await findRepository(file.dir);
  const stop: Stop = { context, repo, file, turn, signal };
  const look = async (): Promise<Difference[]> => {
    const now = await takeSnapshot(repo);
    return comparer(repo.root)(file.startOf(turn) ?? { tree: now.tree, edits: [] }, now);
  };
  const changes = await look();
  if (changes.length === 0 && !turn.guessed && file.startOf(turn)) {
    file.save({ ...turn, ...SETTLED });
    file.record(turn.run, { kind: "stopped", state: "unchanged", reason: "nothing changed" });
    return ALLOW;
  }

  const { assess } = await import("./assess.js");
  const repeat = turn.gaveUp?.changes === digest(changes) && !(await isSettledNow(changes, stop));
  if (repeat) return letGo(file, turn, `${turn.gaveUp?.reason}`);
  const assessment = await assess(changes, stop);
  if (assessment.kind === "passed") return accept(assessment, stop);
  const after = assessment.fixed.length > 0 ? await look() : changes;
  const rewritten = new Set(assessment.fixed);
  for (const { path, to } of after) if (rewritten.has(path)) turn.fixed[path] = to;
  return refuse(assessment, digest(after), stop);
}

const SETTLED = {
  unverified: false,
  blocks: {},
  streak: 0,
  furthest: -1,
  told: false,
  gaveUp: undefined,
};

/** Since the hook gave up, a person may have approved the change, or had the checks pass. */
async function isSettledNow(changes: readonly Difference[], stop: Stop): Promise<boolean> {
  const { objectionsTo, scopeOf } = await import("./assess.js");
  if ((await objectionsTo(changes, stop)).open.length > 0) return false;
  if (stop.turn.gaveUp?.byPolicy) return true;
  const { inspectStatus } = await import("../doors/inspect.js");
  return (await inspectStatus(scopeOf(stop), false, "agent")).verified;
}

async function accept(
  { reason, caveats }: Extract<Assessment, { kind: "passed" }>,
  { context, file, turn }: Stop,
): Promise<Answer> {
  file.record(turn.run, { kind: "stopped", state: "verified", reason });
  // Not every client announces each turn, so the verified content is the next starting point.
  const [next, begun] = await (await import("./begin.js")).beginHere(context, turn.run);
  next.save({ ...begun, ...SETTLED });
  return caveats.length > 0
    ? { kind: "allow", message: `verify-gate: ${reason}. ${caveats.join(" ")}` }
    : ALLOW;
}

async function refuse(
  assessment: Exclude<Assessment, { kind: "passed" }>,
  changes: string,
  { context: { client, route }, file, turn }: Stop,
): Promise<Answer> {
  const { SAY_SO, withNote } = await import("./feedback.js");
  const { reason } = assessment;
  const failed = assessment.kind === "failed" ? assessment : undefined;
  const progress = failed !== undefined && failed.position > turn.furthest;
  const blocks = progress ? {} : turn.blocks;
  const count = (blocks[route] ?? 0) + 1;
  const streak = turn.streak + 1;
  // The client's own cap would end the turn in silence, so ours comes one block earlier.
  const left = Math.min(
    (turn.rulebook.maxBlocks ?? MAX_BLOCKS) - count,
    (client.blockCap ?? Number.POSITIVE_INFINITY) - 1 - streak,
  );
  const block = (next: Partial<Turn>, feedback: string): Answer | undefined => {
    // A block that cannot be counted could be the first of an endless series.
    if (!file.save({ ...turn, unverified: true, streak, ...next })) return undefined;
    file.record(turn.run, { kind: "blocked", count, reason });
    return { kind: "block", reason: feedback };
  };

  if (failed && left >= 0) {
    const told = left === 0;
    const note = told ? `This is the last block. If you cannot mend it now: ${SAY_SO}` : undefined;
    const furthest = Math.max(turn.furthest, failed.position);
    const next = { blocks: { ...blocks, [route]: count }, furthest, told, gaveUp: undefined };
    const answer = block(next, withNote(failed.feedback, note));
    if (answer) return answer;
  }
  const gaveUp = { changes, reason, byPolicy: failed?.byPolicy === true };
  // Where the hook cannot speak to the person, the agent has to.
  const relay =
    !client.tell &&
    !turn.told &&
    block({ told: true, gaveUp }, withNote(`verify-gate: ${reason}`, SAY_SO));
  return relay || letGo(file, { ...turn, gaveUp }, reason);
}

/** Lets the agent stop with its work unverified. Its next edit gets a fresh count of blocks. */
function letGo(file: SessionFile, turn: Turn, reason: string): Answer {
  file.save({ ...turn, ...SETTLED, unverified: true, gaveUp: turn.gaveUp });
  file.record(turn.run, { kind: "stopped", state: "unverified", reason });
  return { kind: "allow", message: notVerified(reason) };
}
