// A global install from a clone or a git URL, which is how pre-commit and prek install a hook,
// runs `prepare` without having installed what the build needs.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (process.env.npm_config_global === "true" && !existsSync("node_modules/rolldown")) {
  const local = "--global=false --prefix=. --include=dev";
  execSync(`npm ci ${local} --ignore-scripts --prefer-offline --no-audit`, { stdio: "inherit" });
}
