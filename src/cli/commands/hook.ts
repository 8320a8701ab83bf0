import { usageError } from "../arguments.js";

export async function run([name, ...args]: string[]): Promise<number> {
  if (name === "pre-push") return (await import("./pre-push.js")).run(args);
  throw usageError(
    `verify hook takes pre-push, not ${name === undefined ? "nothing" : `"${name}"`}.`,
  );
}
