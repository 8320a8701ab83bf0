import { commandsIn } from "../../shell/parse.js";
import { unwrap } from "../../shell/unwrap.js";
import { textsOf } from "../../util/json.js";
import type { Manifest } from "./package.js";

const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish)$/;

/** Programs that set git's hooks up or only look, whatever the project's sources hold. */
const IDLE =
  /^(husky|lefthook|simple-git-hooks|prek|pre-commit|verify|verify-gate|only-allow|is-ci|git|exit|true|echo|cd|test|\[|:)$/;

/** The name of a script that an install runs, and whose result may depend on the sources. */
export function workingScript({ scripts }: Manifest): string | undefined {
  return [...textsOf(scripts)].find(
    ([name, script]) =>
      INSTALL_SCRIPT.test(name) && !commandsIn(script).every((it) => IDLE.test(unwrap(it).program)),
  )?.[0];
}
