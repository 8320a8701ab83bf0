import type { Movement, Steering } from "../../config/checks.js";
import type { Difference } from "../../git/content.js";
import { quote } from "../../shell/quote.js";
import type { Graph } from "../graph.js";
import type { Member } from "../members.js";
import type { Owners } from "../owners.js";
import type { Engine, Order } from "./engine.js";

/** Windows takes no command line much longer. */
const LONGEST_COMMAND = 7500;

export interface Assignment {
  engine: Engine;
  /** The command that starts the engine. */
  program: string;
  tasks: readonly string[];
  /** For the tasks themselves. */
  args: readonly string[];
  /** Members that the config leaves out. */
  left: readonly Member[];
  graph: Graph;
  owners: Owners;
  /** The engine's keys are taken to cover all that its tasks read. */
  trustCache: boolean;
  /** Something that is not narrowed uses what the tasks make. */
  whole: boolean;
}

export function commandOf({ engine, program, args }: Assignment, order: Order): string {
  const passed = args.length > 0 ? ["--", ...args] : [];
  const calls = engine
    .calls(order)
    .map((own) => [program, ...[...own, ...passed].map(quote)].join(" "));
  return calls.join(" && ");
}

/** The members for which the engine could replay a result from before these differences. */
async function overlooked(
  { engine, tasks, graph, owners }: Assignment,
  members: readonly Member[],
  differences: readonly Difference[],
): Promise<Order["forced"]> {
  const found = await owners(differences);
  const blind = new Set<Member>();
  for (const member of differences.length > 0 ? members : []) {
    const keys = tasks.map((task) => engine.hashes(member, task, graph));
    for (const [at, { path }] of differences.entries()) {
      const owner = found[at];
      if (owner && (blind.has(member) || !graph.closure(member).has(owner))) continue;
      if (keys.every((hashes) => hashes(path, owner))) continue;
      if (!owner) return "all";
      blind.add(member);
    }
  }
  return [...blind];
}

async function orderFor(assignment: Assignment, movement: Movement): Promise<Order> {
  const { tasks, left, graph, owners, trustCache, whole } = assignment;
  const { sinceBase, sinceLastPass, everything, outdated } = movement;
  const fresh = movement.fresh || (outdated && !trustCache);
  if (!sinceBase) return { tasks, left, fresh, forced: trustCache ? [] : "all" };
  const changed = [...new Set(await owners(sinceBase))];
  const chosen = graph.order.filter((member) => !left.includes(member));
  const reached = chosen.filter((it) => changed.some((one) => one && graph.closure(it).has(one)));
  const narrow = !everything && !whole && !changed.includes(undefined) && reached.length > 0;
  const members = narrow ? reached : chosen;
  const affected = narrow ? { members, paths: sinceBase.map(({ path }) => path) } : undefined;
  const moved = [...sinceBase, ...sinceLastPass];
  const forced = trustCache ? [] : await overlooked(assignment, members, moved);
  // What the base has already is no reason to check more, only to trust no cached result.
  if (narrow && forced === "all") {
    const blind = (await overlooked(assignment, members, sinceBase)) as Member[];
    return { tasks, left, fresh: true, affected, forced: blind };
  }
  return { tasks, left, fresh, affected, forced };
}

/** Fits the engine's command to a change: only what is affected, and no result that may be stale. */
export async function steer(assignment: Assignment, movement: Movement): Promise<Steering> {
  let order = await orderFor(assignment, movement);
  if (commandOf(assignment, order).length > LONGEST_COMMAND) {
    order = { ...order, affected: undefined, forced: order.forced.length > 0 ? "all" : [] };
  }
  return { command: commandOf(assignment, order), narrowed: order.affected !== undefined };
}
