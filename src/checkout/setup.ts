import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { parse } from "jsonc-parser";
import type { Difference } from "../git/content.js";
import { openFiles } from "../git/files.js";
import type { Supervisor } from "../process/supervisor.js";
import type { Check } from "../project/checks.js";
import { detectSetup } from "../project/detect/setup.js";
import { checkEnvironment, type Place } from "../project/environment.js";
import type { Project } from "../project/load.js";
import { runOnce } from "../run/check.js";
import type { Session } from "../run/session.js";
import { isManifest, MANAGERS } from "../tools/manifests.js";
import { workingScript } from "../tools/node/install-scripts.js";
import { NODE_MANAGER } from "../tools/node/managers/index.js";
import { GateError } from "../util/errors.js";
import { recordOf } from "../util/json.js";

export async function setupCommand(project: Project): Promise<string | undefined> {
  const { config, files, folder, checks } = project;
  const command =
    config.push?.setup ?? (await detectSetup(openFiles(files.root, files.commit, folder), checks));
  return command?.trim() || undefined;
}

/** A dependency that is a copy of the project's own files. */
const COPIES_SOURCES = /"file:(?![^"]*\.tgz")|"injected"/;

const INSTALLS = MANAGERS.map(({ program, install }) => `${program} ${install}`).join("|");
/** A command that only installs dependencies, so that its result follows from the manifests. */
const ONLY_INSTALLS = new RegExp(
  `^(cd \\S+|corepack enable|(\\S+ )?\\S*${NODE_MANAGER}\\S* (ci|i|install)|${INSTALLS})( -\\S+)*$`,
);

export function affectsInstall({ path }: Difference): boolean {
  return isManifest(path) || /(^|\/)(patches|\.yarn)\/|\.(tgz|whl)$/.test(path);
}

/** Whether its result may depend on the sources too. */
export async function isScripted({ files }: Project, command: string): Promise<boolean> {
  if (!command.split("&&").every((part) => ONLY_INSTALLS.test(part.trim()))) return true;
  for (const path of (await files.list()).filter((it) => posix.basename(it) === "package.json")) {
    const text = (await files.read(path).catch(() => undefined)) ?? "";
    if (COPIES_SOURCES.test(text) || workingScript(recordOf(parse(text)))) return true;
  }
  return false;
}

export async function runSetup(
  command: string,
  { config, dir: userDir }: Project,
  place: Place,
  session: Session,
  supervisor: Supervisor,
): Promise<void> {
  const name = "push.setup";
  const check: Check = {
    name,
    step: name,
    stage: 0,
    command,
    cwd: ".",
    calls: [],
    env: { HUSKY: "0" },
  };
  // The checks need dev dependencies, whatever this shell is set up for.
  const env: NodeJS.ProcessEnv = {
    ...checkEnvironment(check, config, place, null),
    npm_config_include: "dev",
  };
  if (env.NODE_ENV === "production") delete env.NODE_ENV;
  for (const name of Object.keys(env))
    if (/^(p?npm_config|yarn)_(production|prod|omit|only)$/i.test(name)) delete env[name];
  const dir = existsSync(place.dir) ? place.dir : place.root;
  const launch = {
    session,
    supervisor,
    root: place.root,
    dir,
    env,
    signal: session.signal,
    grouped: false,
  };
  const { status, reason, evidence, log } = await runOnce(check, launch, "setup");
  if (status === "passed") return;
  throw new GateError(
    "unavailable",
    [
      `The pushed commit cannot be verified: its set-up (${command}) ${reason}.`,
      ...(evidence ? [`Cause: ${evidence}`] : []),
      ...(log ? [`Log: ${resolve(userDir, log)}`] : []),
    ].join("\n"),
    'Commit a lockfile that matches the manifest, or set "push.setup" in the config; then push again.',
  );
}
