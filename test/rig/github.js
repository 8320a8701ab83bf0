// A stand-in for GitHub's runner: its variables, and how it reads a step's output.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** The variables of a job in `repo`. `event` is the payload, or the text of its file. */
export function gitHubEnv(repo, name, event = {}, more = {}) {
  const path = join(repo.outside, "event.json");
  writeFileSync(path, typeof event === "string" ? event : JSON.stringify(event));
  return {
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: path,
    GITHUB_SHA: repo.git("rev-parse", "HEAD"),
    GITHUB_WORKSPACE: repo.dir,
    GITHUB_STEP_SUMMARY: join(repo.outside, "summary.md"),
    ...more,
  };
}

const decoded = (text) => text.replace(/%(25|0A|0D|3A|2C)/g, decodeURIComponent);

/**
 * Each line as `{ text }` or `{ name, properties, message }`. It passes over stop-commands, so it
 * sees every line that could be obeyed if the two streams were read out of order.
 */
export function readLog(log) {
  return log.split(/\r\n|\r|\n/).map((text) => {
    const found = /^[\s\x85]*::(\S+?)(?: (.*?))?::(.*)$/s.exec(text);
    if (!found) return text.includes("##[") ? { name: "legacy", message: text } : { text };
    const pairs = found[2]?.split(",").map((pair) => pair.split(/=(.*)/s, 2).map(decoded)) ?? [];
    return { name: found[1], properties: Object.fromEntries(pairs), message: decoded(found[3]) };
  });
}

export const commandsIn = (log) => readLog(log).filter(({ name }) => name);

/** The lines of each group by its title. Throws unless each is stopped, resumed and closed. */
export function groupsIn(log) {
  const lines = readLog(log);
  const groups = lines.flatMap((line, at) => {
    if (line.name !== "group") return [];
    const [stop, ...rest] = lines.slice(at + 1);
    const end = rest.findIndex(({ name }) => name);
    const sealed = stop.name === "stop-commands" && rest[end]?.name === stop.message;
    if (!sealed || rest[end + 1].name !== "endgroup") throw new Error(`Unsealed group:\n${log}`);
    return [[line.message, rest.slice(0, end).map(({ text }) => text)]];
  });
  return Object.fromEntries(groups);
}
