// Where a path leads, and whose it is.
import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { realPath } from "../system/files.js";
import { TOOLS } from "../tools/catalog.js";
import { RUNNERS } from "../tools/runners.js";
import { attempt } from "../util/errors.js";
import { isEnvironment } from "./python.js";

export type Owner = "project" | "outside" | "installed" | "git" | "nobody";

export interface Place {
  /** With links resolved. */
  path: string;
  /** The links on the way. */
  links: readonly string[];
}

const MOST_LINKS = 40;
const MOST_KEPT = 200_000;

const SYSTEM =
  /^(\/(proc|sys|dev|(private\/)?etc|s?bin|lib(32|64)?|System|Library|nix\/store|opt\/homebrew|usr(\/local)?\/(s?bin|lib\w*|share|include))|\w:\/(Windows|Program Files[^/]*))(\/|$)/i;
const PYTHONS = /\/((site|dist)-packages|lib\/python3[\d.]*t?)(\/|$)/;
const CACHE =
  /\/(node_modules\/\.(cache|vite(st|-temp)?)|\.verify|\.husky\/_|__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|coverage\/\.?tmp)(\/|$)|\.tsbuildinfo$/;
const TOOL_CACHE = new RegExp(
  `/(${[...TOOLS, ...RUNNERS]
    .flatMap(({ caches = [] }) => caches)
    .join("|")
    .replaceAll(".", "\\.")})(/|$)`,
);
const TEMPORARY_CACHE =
  /^\/(tsx-[^/]+|jest(_[^/]+)?|(node|v8)-compile-cache[^/]*|verify-gate-(report|trace)-[^/]+)(\/|$)/;
const HOME_CACHE = /^\/(\.npm|\.cache\/(node\/corepack|standard)|\.node_(modules|libraries))(\/|$)/;

const slashed = (path: string): string => (sep === "/" ? path : path.replaceAll(sep, "/"));

/** It asks first, since an error costs more than a call. */
function targetOf(path: string): string | undefined {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? readlinkSync(path) : undefined;
}

/** The rest of `path` from its slash on, if it is `folder` or in it. */
function below(folder: string, path: string): string | undefined {
  if (path === folder) return "";
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  return path.startsWith(prefix) ? slashed(path.slice(prefix.length - 1)) : undefined;
}

export class Places {
  readonly root: string;
  readonly #temporary = realPath(tmpdir());
  readonly #home = realPath(homedir());
  readonly #own: string[];
  readonly #known = new Map<string, Place>();
  readonly #owners = new Map<string, Owner>();
  readonly #manifests = new Map<string, string | undefined>();
  readonly #madeLinks = new Map<string, string>();

  /** `own`: folders of the gate's. */
  constructor(root: string, own: readonly string[]) {
    this.root = realPath(root);
    this.#own = [...own, dirname(process.execPath)].map(realPath);
  }

  /** A link that the run made, and may have removed. */
  addLink(path: string, target: string): void {
    this.#madeLinks.set(this.entry(path), target);
    this.#known.clear();
  }

  /** With the links of its folders resolved, but not its own. */
  entry(path: string): string {
    return join(this.find(dirname(path)).path, basename(path));
  }

  /** Unlike `realpath`, it also places what is not there. */
  find(path: string, depth = 0): Place {
    let place = this.#known.get(path);
    if (place) return place;
    if (dirname(path) === path || depth > MOST_LINKS) return { path, links: [] };
    const folder = this.find(dirname(path), depth);
    const entry = join(folder.path, basename(path));
    const target = this.#madeLinks.get(entry) ?? attempt(() => targetOf(entry));
    if (target === undefined) place = { path: entry, links: folder.links };
    else {
      const end = this.find(resolve(folder.path, target), depth + 1);
      place = { path: end.path, links: [...folder.links, entry, ...end.links] };
    }
    if (this.#known.size >= MOST_KEPT) this.#known.clear();
    this.#known.set(path, place);
    return place;
  }

  /** A folder that is there for as long as the project is. */
  isGiven(path: string): boolean {
    return [this.root, this.#temporary, this.#home].some((it) => below(path, it) !== undefined);
  }

  ownerOf(path: string): Owner {
    const owner = this.#owners.get(path) ?? this.#judge(path);
    if (this.#owners.size >= MOST_KEPT) this.#owners.clear();
    this.#owners.set(path, owner);
    return owner;
  }

  /** The nearest `package.json`, up to the root. */
  manifestOf(folder: string): string | undefined {
    if (this.#manifests.has(folder)) return this.#manifests.get(folder);
    const here = join(folder, "package.json");
    const isTop = folder === this.root || dirname(folder) === folder;
    const found = existsSync(here) ? here : isTop ? undefined : this.manifestOf(dirname(folder));
    this.#manifests.set(folder, found);
    return found;
  }

  /** Whether it lies in a `node_modules` that no install made, since no manifest is beside it. */
  #isStrayPackage(inside = ""): boolean {
    const home = /^(.*?)\/node_modules(\/|$)/.exec(inside)?.[1];
    const folder = home && join(this.root, home);
    if (!folder || dirname(`${this.manifestOf(folder)}`) === folder) return false;
    return existsSync(join(folder, "node_modules"));
  }

  /** The gate knows a virtual environment by the packages in it. */
  #isInEnvironment(path: string): boolean {
    const folder =
      /^(.+?)[\\/](?:(?:bin|Scripts)[\\/][^\\/]+|pyvenv\.cfg|lib(?:64)?|share|include)$/.exec(
        path,
      )?.[1];
    return folder !== undefined && !this.isGiven(folder) && isEnvironment(folder);
  }

  /** The project comes first, since it may lie in any of the other places. */
  #judge(path: string): Owner {
    const inside = below(this.root, path);
    const rest = inside ?? slashed(path);
    if (CACHE.test(rest) || TOOL_CACHE.test(rest)) return "nobody";
    if (this.#isStrayPackage(inside)) return "project";
    if (/\/node_modules(\/|$)|\/(site|dist)-packages\/./.test(rest)) return "installed";
    if (/\/\.git(\/|$)/.test(rest)) return "git";
    if (this.#isInEnvironment(path)) return "nobody";
    if (inside !== undefined) return /\/site-packages(\/|$)/.test(rest) ? "nobody" : "project";
    const isNobodys =
      SYSTEM.test(rest) ||
      PYTHONS.test(rest) ||
      TEMPORARY_CACHE.test(below(this.#temporary, path) ?? "") ||
      HOME_CACHE.test(below(this.#home, path) ?? "") ||
      this.#own.some((it) => below(it, path) !== undefined);
    return isNobodys ? "nobody" : "outside";
  }
}
