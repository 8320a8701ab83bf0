/** What the hook tells the client. */
export type Answer =
  { kind: "allow"; message?: string } | { kind: "deny" | "ask" | "block"; reason: string };

export const ALLOW: Answer = { kind: "allow" };

export const SAY_SO =
  "Tell the person plainly that the work is NOT verified, and why. Do not bypass or weaken the gate.";

export function notVerified(reason: string): string {
  return `verify-gate: the agent's work is NOT verified: ${reason.slice(0, 1000)}`;
}
