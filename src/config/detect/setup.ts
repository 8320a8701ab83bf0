import type { Files } from "../../git/files.js";
import { quote } from "../../shell/quote.js";
import { findProject, type Manager, pathFrom, textsOf } from "./node/project.js";

/** The arguments with a lockfile, and without. Bun and Yarn 2+ use their cache first anyway. */
const INSTALL: Record<Manager, [string, string]> = {
  npm: [
    "ci --prefer-offline --no-audit --no-fund",
    "install --no-package-lock --prefer-offline --no-audit --no-fund",
  ],
  pnpm: ["install --frozen-lockfile --prefer-offline", "install --no-lockfile --prefer-offline"],
  yarn: ["install --frozen-lockfile --prefer-offline", "install --no-lockfile --prefer-offline"],
  // Yarn 2+ cannot run a script without a lockfile, so there it has to write one.
  berry: ["install --immutable", "install --no-immutable"],
  bun: ["install --frozen-lockfile", "install --no-save"],
};

/** The command, run in the folder of `files`, that readies a fresh checkout for the checks. */
export async function detectSetup(files: Files): Promise<string | undefined> {
  const project = await findProject(files);
  if (!project) return undefined;
  const { manifest, manager, lock, top, isWorkspace } = project;
  const fields = [
    manifest.dependencies,
    manifest.devDependencies,
    manifest.optionalDependencies,
    manifest.peerDependencies,
  ];
  if (!isWorkspace && manager !== "berry" && fields.every((field) => textsOf(field).size === 0))
    return undefined;
  const install = `${project.launcher(top)} ${INSTALL[manager][lock ? 0 : 1]}`;
  const path = pathFrom(files.folder, top);
  return path ? `cd ${quote(path)} && ${install}` : install;
}
