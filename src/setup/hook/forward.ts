// Husky turns the hooks off that git ran before. They belong to one clone and are not committed, so
// they are called from husky's generated folder, which is not committed either.

import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../../errors.js";
import { gitPath, isInside } from "../../folders.js";
import { commandsIn } from "../../shell/parse.js";
import { quote } from "../../shell/quote.js";
import { isExecutable } from "../files.js";
import { KEEP_INPUT, REWIND } from "./block.js";

const HOOK_NAME =
  /^((pre|post|p4)-[a-z-]+|(applypatch|commit|prepare-commit)-msg|update|proc-receive|reference-transaction|push-to-checkout|sendemail-validate)$/;
const WITH_INPUT = ["pre-push", "post-rewrite"];

/** The files in a folder that are named as hooks. */
export function hooksIn(dir: string): string[] {
  return (attempt(() => readdirSync(dir)) ?? []).filter((name) => HOOK_NAME.test(name));
}

/** For each hook in `old`, the script that runs husky's hook of that name and then the old one. */
export function forwarders(root: string, old: string): Map<string, string> {
  const dir = resolve(root, old);
  const names = hooksIn(dir).filter((name) => isExecutable(join(dir, name)));
  // A relative path survives a move of the clone.
  const from = isInside(root, dir) ? `./${gitPath(root, dir)}` : dir;
  const script = (name: string): string => {
    const hook = quote(`${from}/${name}`);
    const own = '(. "$(dirname "$0")/h") || exit';
    return [
      "#!/usr/bin/env sh",
      "# verify-gate: also runs the hook that git ran before husky was installed.",
      ...(WITH_INPUT.includes(name) ? [KEEP_INPUT, REWIND, own, REWIND] : [own]),
      `[ ! -x ${hook} ] || exec ${hook} "$@"\n`,
    ].join("\n");
  };
  return new Map(names.map((name) => [name, script(name)]));
}

/** The old hook that one of these scripts runs. */
export function forwardedHook(script: string): string | undefined {
  const words = commandsIn(script).at(-1)?.words;
  return words?.[0]?.value === "exec" ? words[1]?.value : undefined;
}
