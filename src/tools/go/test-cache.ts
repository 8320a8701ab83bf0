// Go remembers a package's pass, and does not see what the programs that its tests start have read.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The variable hides what `go env -w` has set, so Go is asked. A `-count` of the user's still wins. */
export async function withoutTestCache(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const options = { env: { ...env, GOTOOLCHAIN: "local" }, timeout: 30_000 };
  const { stdout } = await promisify(execFile)("go", ["env", "GOFLAGS"], options).catch(() => ({
    stdout: env.GOFLAGS ?? "",
  }));
  return { ...env, GOFLAGS: `-count=1 ${stdout}`.trim() };
}
