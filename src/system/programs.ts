import which from "which";
import { gitShell, withShellTools } from "./git-shell.js";
import { PLATFORM } from "./platform.js";
import { keyOf } from "./variables.js";

/** Whether a check's shell would find the program, given by its name or its absolute path. */
export function hasProgram(program: string, env: NodeJS.ProcessEnv): boolean {
  const shell = PLATFORM === "win32" ? gitShell() : undefined;
  const path = (shell ? withShellTools(env, shell) : env)[keyOf(env, "PATH")];
  // The empty ending is that of a script. Other systems ignore the list.
  return which.sync(program, { path, pathExt: ".EXE;.COM;.CMD;.BAT;", nothrow: true }) !== null;
}
