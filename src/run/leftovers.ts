import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isRecord, parseJson } from "../config/json.js";
import { attempt, GateError } from "../errors.js";
import { type Files, openFiles } from "../git/files.js";
import type { Survey } from "../plan/survey.js";

const LOCKFILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];

async function dependenciesIn(files: Files, path: string): Promise<string[]> {
  const text = await files.read(path);
  const manifest = attempt(() => parseJson(text ?? "", path));
  if (!isRecord(manifest)) return [];
  return [manifest.dependencies, manifest.devDependencies].filter(isRecord).flatMap(Object.keys);
}

/** A dependency that the change removes would still satisfy an import here, and nowhere else. */
export async function leftoverProblem({
  project,
  base,
  differences,
}: Survey): Promise<GateError | undefined> {
  const { files, repo } = project;
  const manifests = differences.filter(({ path }) => posix.basename(path) === "package.json");
  for (const { path } of base.commit ? manifests : []) {
    const folders = [posix.dirname(path), "."];
    const [before, now] = await Promise.all([
      dependenciesIn(openFiles(repo.root, `${base.commit}`), path),
      dependenciesIn(files, path),
    ]);
    const isInstalled = (name: string): boolean =>
      folders.some((folder) => existsSync(join(repo.root, folder, "node_modules", name)));
    for (const name of before.filter((it) => !now.includes(it) && isInstalled(it))) {
      const paths = folders.flatMap((folder) => LOCKFILES.map((lock) => posix.join(folder, lock)));
      const lock = (await Promise.all(paths.map((it) => files.read(it))))
        .filter(Boolean)
        .join("\n");
      if (lock === "" || [`/${name}"`, `${name}@`].some((form) => lock.includes(form))) continue;
      const message = `${name} is installed, but neither ${path} nor the lockfile has it any more, so a check could pass only here.`;
      return new GateError(
        "unavailable",
        message,
        "Install the dependencies again, then run: npx verify",
      );
    }
  }
  return undefined;
}
