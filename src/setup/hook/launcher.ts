import { posix } from "node:path";
import { upwards } from "../../config/detect/node/project.js";
import { quote } from "../../shell/quote.js";
import { PACKAGE, plugAndPlayFile, type Site } from "../site.js";
import { KEEP_INPUT, REWIND } from "./block.js";

/** The name is not on npm, so nobody is ever told to fetch it from there. */
export function installCommand({ host, declared }: Site): string {
  if (!host || !declared) return "npm install --global PATH_TO_A_BUILT_CLONE_OF_VERIFY_GATE";
  return `${host.top ? `cd ${quote(host.top)} && ` : ""}${host.launcher(host.top)} install`;
}

/** The gate's arguments in a hook, which git starts at the root. */
export function hookWords({ folder, namedConfig }: Site): string {
  const cwd = folder ? ` --cwd ${quote(folder)}` : "";
  return `hook pre-push${cwd}${namedConfig ? ` --config ${quote(namedConfig)}` : ""}`;
}

function refusal(cause: string, next: string): string {
  const lines = [`verify: nothing was checked, because ${cause}.`, `Next: ${next}`];
  return `    printf '%s\\n' ${lines.map(quote).join(" \\\n      ")} >&2\n    return 69`;
}

function plugAndPlayBranch(site: Site): string[] {
  const map = plugAndPlayFile(site);
  if (!map || !site.host) return [];
  const { folder, launcher } = site.host;
  // The last --cwd counts.
  const call = `${launcher(folder)} run -B ${PACKAGE} "$@" --cwd "$OLDPWD"/${quote(site.folder || ".")}`;
  return [`  elif [ -f ${quote(map)} ]; then\n    (cd ${quote(`./${folder}`)} && ${call})`];
}

/** The shell lines that find the gate and run it. Only builtins are used to find it. */
export function launcherLines(site: Site): string {
  const locals = upwards(site.folder).map((folder) => {
    const program = quote(`./${posix.join(folder, "node_modules", PACKAGE, "bin/verify.js")}`);
    return `  elif [ -f ${program} ]; then\n    node ${program} "$@"`;
  });
  return [
    "# `verify-gate init` rewrites these lines, and `verify-gate uninstall` takes them out.",
    KEEP_INPUT,
    "verify_gate() {",
    "  if ! command -v node >/dev/null; then",
    refusal(
      "Node was not found on the PATH that git gave this hook",
      'add export PATH="FOLDER_OF_NODE:$PATH" to ~/.config/husky/init.sh, or push from a terminal',
    ),
    ...locals,
    ...plugAndPlayBranch(site),
    `  elif command -v ${PACKAGE} >/dev/null; then\n    ${PACKAGE} "$@"`,
    "  else",
    refusal(`${PACKAGE} is not installed in this worktree or on the PATH`, installCommand(site)),
    "  fi",
    "}",
    REWIND,
    `verify_gate ${hookWords(site)} "$@" || exit`,
    REWIND,
  ].join("\n");
}
