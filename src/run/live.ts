// What a terminal's keys do to the commands that are running. They are in groups of their own, so
// the keys do not reach them.
import { whileClockStands } from "./clock.js";
import type { Family } from "./family.js";

export const liveFamilies = new Set<Family>();

/** For a second Ctrl-C. */
export function hurryAll(): void {
  for (const family of liveFamilies) family.hurry();
}

/** For Ctrl-Z: stops the commands and this process, and goes on with both after `fg`. */
export async function suspendAll(): Promise<void> {
  const resumes = await Promise.all([...liveFamilies].map((family) => family.suspend()));
  whileClockStands(() => process.kill(process.pid, "SIGSTOP"));
  for (const resume of resumes) resume();
}
