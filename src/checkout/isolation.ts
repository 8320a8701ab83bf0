// Keeps the tools in a private checkout away from the user's tree and installs.

import { homedir } from "node:os";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { otherWorktrees, type Repository } from "../git/repository.js";
import { type Place, pathKey } from "../project/environment.js";
import type { Project } from "../project/load.js";
import { realPath } from "../system/files.js";
import { gitPath, isInside } from "../system/paths.js";
import { projectVenv, venvPrograms } from "../tools/python/environments.js";
import { writeRedirect } from "../tools/python/redirect.js";
import { ownCargoFolders } from "../tools/rust/build-folders.js";

/** With these, a tool would install into, or take built code from, a folder that the user's runs use. */
const SHARED_FOLDERS = [
  ...["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_PROJECT", "UV_WORKING_DIR", "UV_NO_SYNC"],
  ...["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "MYPYPATH"],
];

/**
 * The environment, with each path into the user's tree turned to the same path in the checkout. So
 * is one that reaches any of the `committed` files through a link or in another worktree.
 */
function movedEnvironment(
  repo: Repository,
  root: string,
  committed: readonly string[],
): NodeJS.ProcessEnv {
  const userRoot = repo.root;
  const trees = [userRoot, ...otherWorktrees(repo)].sort((a, b) => b.length - a.length);
  const moved = (path: string): string => {
    if (!isAbsolute(path)) return path;
    if (isInside(userRoot, path)) return join(root, relative(userRoot, path));
    const real = realPath(path);
    const tree = trees.find((it) => isInside(it, real));
    if (!tree || isInside(tree, homedir())) return path;
    const inner = gitPath(tree, real);
    const isCommitted = inner === "" || committed.some((it) => `${it}/`.startsWith(`${inner}/`));
    return isCommitted ? join(root, inner) : path;
  };
  // Where the home folder is the repository, most such paths are the user's tools and settings.
  const isHome = isInside(userRoot, homedir());
  const isForCode = (name: string): boolean =>
    !isHome || /^(NODE_PATH|PYTHONPATH|INIT_CWD)$/.test(name);
  const entries = Object.entries(process.env)
    // Under `npm run`, these tell tools that the project is the user's folder.
    .filter(([name]) => !/^npm_(package_|config_local_prefix)/i.test(name))
    .map(([name, value]) => [
      name,
      isForCode(name) ? value?.split(delimiter).map(moved).join(delimiter) : value,
    ]);
  return Object.fromEntries(entries);
}

/** The checkout at `root` as a place to run the project's commands in. Python finds nothing that is `hidden`. */
export async function isolated(
  root: string,
  project: Project,
  hidden: readonly string[] = [],
): Promise<Place> {
  const { repo, files, config, folder } = project;
  const paths = await files.list();
  const inherited = movedEnvironment(repo, root, paths);
  const place = { root, dir: join(root, folder), inherited };
  for (const name of SHARED_FOLDERS) delete inherited[name];
  if (inherited.GOWORK !== "off") delete inherited.GOWORK;
  if (paths.some((path) => path.endsWith("Cargo.toml")))
    Object.assign(inherited, ownCargoFolders(root, paths));
  if (!paths.some((path) => /(\.py|pyproject\.toml)$/.test(path))) return place;

  // Poetry takes an active Conda environment for the project's.
  if (paths.some((path) => path.endsWith("poetry.lock"))) delete inherited.CONDA_PREFIX;
  inherited.POETRY_VIRTUALENVS_CREATE = "true";
  inherited.POETRY_VIRTUALENVS_IN_PROJECT = "true";
  const redirect = writeRedirect(repo.root, root, hidden);
  const adjust = (env: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv => {
    // With no lockfile to install from, the user's environment is the only one there is.
    const borrows = config.push?.setup === undefined && !projectVenv(root, cwd);
    const same = join(repo.root, relative(root, cwd));
    const programs = borrows ? venvPrograms(repo.root, same, process.env) : [];
    const key = pathKey(env);
    return {
      ...env,
      [key]: [...programs, env[key]].join(delimiter),
      PYTHONPATH: [redirect, env.PYTHONPATH].filter(Boolean).join(delimiter),
    };
  };
  return { ...place, adjust };
}
