// Real agent clients. They get a throwaway home, a dummy key, a scripted model and no network.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { start } from "../gate.js";
import { UNSHARE } from "../machine.js";
import { needProgram } from "../needs.js";
import { installTools } from "../tools.js";

const STAGE = fileURLToPath(new URL("stage.js", import.meta.url));

// Whatever its home, Codex keeps sockets here, where those of a real session could be.
const SOCKETS = "/tmp/codex-daemon-0";

const PREPARE = [
  "PATH=$PATH:/usr/sbin:/sbin ip link set lo up",
  `mkdir -p -m 700 ${SOCKETS}`,
  `mount -t tmpfs -o mode=700 tmpfs ${SOCKETS}`,
  'exec "$@"',
].join(" && ");

/** Arguments of `unshare` that run a command with loopback alone. All it starts ends with it. */
const OFFLINE = [...UNSHARE, "--net", "sh", "-c", PREPARE, "sh"];

/** The model's steps. `write` uses the client's own tool for files, and `run` its shell. */
export const say = (text) => ({ say: text });
export const run = (command) => ({ run: command });
export const write = (path, line) => ({ write: { path, line } });

/**
 * Resolves to a function that plays one turn of the client in a repository, with the model taking
 * the steps of a script. Its result has the client's `text`, and in `answers[n]` what the model was
 * told after step n. `briefing` is what it was told before the first.
 */
export async function realClient(context, name) {
  needProgram(context, "unshare", [...OFFLINE, "true"]);
  const program = join(await installTools(), name);

  return async (repo, script) => {
    // The PATH has no gate on it, so the hooks have to find the repository's own.
    const { PATH } = process.env;
    const { RAN, XDG_CACHE_HOME } = repo.env;
    // Codex refuses a home inside its TMPDIR.
    const [HOME, TMPDIR] = ["home", "tmp"].map((folder) => join(repo.outside, folder));
    for (const folder of [HOME, TMPDIR]) mkdirSync(folder, { recursive: true });
    const env = { PATH, RAN, XDG_CACHE_HOME, HOME, TMPDIR, GIT_CONFIG_NOSYSTEM: "1" };
    const input = JSON.stringify({ name, program, script });
    const options = { cwd: repo.dir, env, input };
    const stage = await start("unshare", [...OFFLINE, process.execPath, STAGE], options).done;
    expect(stage.code, stage.stderr).toBe(0);

    const { code, text, heard } = JSON.parse(stage.stdout);
    const [briefing, ...answers] = heard;
    // One request for each step: the turn was neither cut short nor blocked at its end.
    const story = [text, ...answers].join("\n---\n");
    expect({ code, requests: heard.length }, story).toEqual({ code: 0, requests: script.length });
    return { text, briefing, answers };
  };
}
