import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { tempRepo } from "./repo.js";

const BUILD_TOOLS = ["@types/node", "@valibot/to-json-schema", "rolldown", "typescript"];

/** This project as it stands, committed, less the tests and the large tools that only they use. */
export function sourceRepo() {
  const source = tempRepo();
  const args = ["ls-files", "-zco", "--exclude-standard", ":!test"];
  const paths = execFileSync("git", args, { encoding: "utf8" }).split("\0");
  for (const path of paths.filter(existsSync)) cpSync(path, source.path(path));
  const manifest = JSON.parse(source.read("package.json"));
  const devDependencies = Object.fromEntries(
    BUILD_TOOLS.map((name) => [name, manifest.devDependencies[name]]),
  );
  source.commit({ "package.json": { ...manifest, devDependencies } });
  return source;
}
