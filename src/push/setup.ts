import { cpSync, existsSync, rmSync } from "node:fs";
import { delimiter, join, posix } from "node:path";
import { isManifest } from "../changes/manifests.js";
import type { Check } from "../config/checks.js";
import { detectSetup } from "../config/detect/setup.js";
import type { Project } from "../config/project.js";
import { GateError } from "../errors.js";
import { isInside } from "../folders.js";
import { ignoredAmong } from "../git/clone.js";
import type { Difference } from "../git/content.js";
import { openFiles } from "../git/files.js";
import { matchFiles } from "../receipts/inputs.js";
import { runOnce } from "../run/check.js";
import { checkEnvironment, type Place, pathKey } from "../run/environment.js";
import type { Supervisor } from "../run/supervisor.js";
import type { Session } from "../session.js";

/** The environment without what points into the user's tree, such as its tools and virtualenv. */
export function detachedEnvironment(userRoot: string): NodeJS.ProcessEnv {
  const env = { ...process.env };
  const isUsers = (path: string): boolean =>
    /^([a-z]:)?[\\/]/i.test(path) && isInside(userRoot, path);
  for (const name of [pathKey(env), "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV", "INIT_CWD"]) {
    const kept = env[name]?.split(delimiter).filter((path) => !isUsers(path));
    if (kept?.length) env[name] = kept.join(delimiter);
    else delete env[name];
  }
  // Under `npm run`, these tell tools that the project is the user's folder.
  for (const name of Object.keys(env)) {
    if (/^npm_(package_|config_local_prefix)/i.test(name)) delete env[name];
  }
  return env;
}

export async function setupCommand({
  config,
  files,
  folder,
  checks,
}: Project): Promise<string | undefined> {
  const command =
    config.push?.setup ?? (await detectSetup(openFiles(files.root, files.commit, folder), checks));
  return command?.trim() || undefined;
}

/** The ignored files that `push.carry` names, relative to the config's folder. */
export async function filesToCarry({ dir, config }: Project): Promise<string[]> {
  const matched = await matchFiles(dir, config.push?.carry);
  // Anything else would be content that the commit lacks.
  return matched.length > 0 ? ignoredAmong(dir, matched) : [];
}

/** Copies them. A path that the commit has itself keeps the commit's bytes. */
export async function carry(project: Project, paths: readonly string[], to: string): Promise<void> {
  const tracked = new Set(paths.length > 0 ? await project.files.list() : []);
  for (const path of paths) {
    if (tracked.has(posix.join(project.folder, path))) continue;
    rmSync(join(to, path), { force: true });
    cpSync(join(project.dir, path), join(to, path), { dereference: true });
  }
}

/** An install script that may build, or a dependency that is a copy of the project's own files. */
const BUILDS_ON_INSTALL =
  /"(prepare|(pre|post)?install)"\s*:\s*"(?!(husky|verify|verify-gate|patch-package)\b[^"&;]*")|"file:|"injected"/;

/** A command that only installs dependencies, so that its result follows from the manifests. */
const ONLY_INSTALLS =
  /^(cd \S+|corepack enable|(\S+ )?\S*(npm|pnpm|yarn|bun)\S* (ci|i|install)|uv sync|poetry install|cargo fetch|go mod download)( -\S+)*$/;

/** Whether the set-up of the previous commit may not do for this one. */
export async function setupIsStale(
  { files }: Project,
  command: string,
  changed: readonly Difference[],
  root: string,
): Promise<boolean> {
  const matters = ({ path }: Difference): boolean =>
    isManifest(path) || /(^|\/)(patches|\.yarn)\//.test(path);
  if (changed.length === 0 || changed.some(matters)) return changed.length > 0;
  if (!command.split("&&").every((part) => ONLY_INSTALLS.test(part.trim()))) return true;
  const checkout = openFiles(root);
  for (const path of (await files.list()).filter((it) => posix.basename(it) === "package.json")) {
    if (BUILDS_ON_INSTALL.test((await checkout.read(path)) ?? "")) return true;
  }
  return false;
}

export async function runSetup(
  command: string,
  { config }: Project,
  place: Place,
  session: Session,
  supervisor: Supervisor,
): Promise<void> {
  const name = "push.setup";
  const check: Check = { name, step: name, stage: 0, command, cwd: ".", env: { HUSKY: "0" } };
  const env = checkEnvironment(check, config, place, null);
  const dir = existsSync(place.dir) ? place.dir : place.root;
  const launch = { session, supervisor, dir, env, signal: session.signal, grouped: false };
  const { status, reason, evidence, log } = await runOnce(check, launch, "setup");
  if (status === "passed") return;
  throw new GateError(
    "unavailable",
    [
      `The pushed commit cannot be verified: its set-up (${command}) ${reason}.`,
      ...(evidence ? [`Cause: ${evidence}`] : []),
      ...(log ? [`Log: ${log}`] : []),
    ].join("\n"),
    'Commit a lockfile that matches the manifest, or set "push.setup" in the config; then push again.',
  );
}
