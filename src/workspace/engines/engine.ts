import type { Graph } from "../graph.js";
import type { Member } from "../members.js";

/** What one run asks of an engine. */
export interface Order {
  tasks: readonly string[];
  /** The members that the change concerns, with the changed files. Absent for all members. */
  affected?: { members: readonly Member[]; paths: readonly string[] } | undefined;
  /** Members whose tasks must really run, or all of them. */
  forced: readonly Member[] | "all";
  /** No result may come from the cache. */
  fresh?: boolean;
  /** Members that the config leaves out. */
  left: readonly Member[];
}

/** A task runner with a cache of its own. */
export interface Engine {
  name: "turbo" | "nx";
  env: Record<string, string>;
  /** The tasks that it is known to have. */
  tasks: readonly string[];
  /** Set if it may have tasks that only running it would show: what it prints if it ran any. */
  proof?: string | undefined;
  /** Whether its task of this name does the work of the member's script. */
  serves(member: Member, task: string): boolean;
  /** Whether the task does something even if no member has a script of its name. */
  standsAlone(task: string): boolean;
  /** The members that its config makes a member's tasks use. */
  uses(member: Member): Member[];
  /** Whether a file, of an owner or shared, has a say in the key under which a result is cached. */
  hashes(member: Member, task: string, graph: Graph): (path: string, owner?: Member) => boolean;
  /** The arguments of its calls, which run in turn. */
  calls(order: Order): string[][];
}
