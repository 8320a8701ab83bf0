import { usageError } from "../arguments.js";

export async function run([name, ...args]: string[]): Promise<number> {
  if (name === "pre-push") return (await import("./pre-push.js")).run(args);
  if (name === "agent") return (await import("./agent.js")).run(args);
  throw usageError(
    `verify hook takes pre-push or agent, not ${name === undefined ? "nothing" : `"${name}"`}.`,
  );
}
