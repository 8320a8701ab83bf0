// Keeps other languages' tools in a private checkout away from the user's tree and installs.
import { delimiter, join, relative } from "node:path";
import type { Project } from "../config/project.js";
import { projectVenv, venvPrograms } from "../python/environments.js";
import { writeRedirect } from "../python/redirect.js";
import { type Place, pathKey } from "../run/environment.js";
import { ownCargoFolders } from "./cargo.js";

/** With these, a tool would install into, or take built code from, a folder that the user's runs use. */
const SHARED_FOLDERS = [
  ...["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_PROJECT", "UV_WORKING_DIR", "UV_NO_SYNC"],
  ...["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "MYPYPATH"],
];

export async function isolated(place: Place, { repo, files, config }: Project): Promise<Place> {
  const inherited = { ...place.inherited };
  for (const name of SHARED_FOLDERS) delete inherited[name];
  if (inherited.GOWORK !== "off") delete inherited.GOWORK;
  const paths = await files.list();
  if (paths.some((path) => path.endsWith("Cargo.toml")))
    Object.assign(inherited, ownCargoFolders(place.root, paths));
  if (!paths.some((path) => /(\.py|pyproject\.toml)$/.test(path))) return { ...place, inherited };

  // Poetry takes an active Conda environment for the project's.
  if (paths.some((path) => path.endsWith("poetry.lock"))) delete inherited.CONDA_PREFIX;
  inherited.POETRY_VIRTUALENVS_CREATE = "true";
  inherited.POETRY_VIRTUALENVS_IN_PROJECT = "true";
  const redirect = writeRedirect(repo.root, place.root);
  const adjust = (env: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv => {
    // With no lockfile to install from, the user's environment is the only one there is.
    const borrows = config.push?.setup === undefined && !projectVenv(place.root, cwd);
    const same = join(repo.root, relative(place.root, cwd));
    const programs = borrows ? venvPrograms(repo.root, same, process.env) : [];
    const key = pathKey(env);
    return {
      ...env,
      [key]: [...programs, env[key]].join(delimiter),
      PYTHONPATH: [redirect, env.PYTHONPATH].filter(Boolean).join(delimiter),
    };
  };
  return { ...place, inherited, adjust };
}
