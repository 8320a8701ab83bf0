// Vite resolves and transforms a module once, for whichever test file asks first. So what it looks
// at is kept by module, and told at the end for each file that loaded the module.
import { AsyncLocalStorage } from "node:async_hooks";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { around, before, type Foreign, guard } from "../intercept.js";
import { blind, during, type Look, noteFor, now, pathOf } from "../log.js";
import { noteImport } from "../modules.js";
import { noteTsconfigs, pathsFor } from "./tsconfigs.js";

interface Part {
  looks: Map<string, [Look, string, at: number]>;
  /** The names of packages and aliases that it imports. A plugin may resolve each only once. */
  imports: Set<Part>;
  blind?: string;
}

/** A transform, or the resolution of one import. */
interface Job {
  part?: Part;
  /** The module's own file. */
  path?: string | undefined;
  isResolving?: boolean;
  hasGlob?: boolean;
}

const HAS_GLOB = /import\.meta\.glob|import\s*\(\s*`/;
const STYLES = /\.(p?css|s[ac]ss|less|styl)$/;

const newPart = (): Part => ({ looks: new Map(), imports: new Set() });

function keep(part: Part, look: Look, path: string): void {
  if (!part.looks.has(`${look} ${path}`)) part.looks.set(`${look} ${path}`, [look, path, now()]);
}

/** Undefined for a virtual module or a package's name. */
function fileOf(id: string | undefined): string | undefined {
  const path = id?.replace(/[?#][^/]*$|\?.*$/s, "").replace(/^\/@fs(\/(?=\w:))?/, "");
  if (path?.startsWith("file:")) return pathOf(new URL(path));
  return path && isAbsolute(path) && !path.includes("\0") ? resolve(path) : undefined;
}

/** Since version 8 Vite's resolver is native, so the places that it tries follow from a rule. */
function noteCandidates(request: string, importer: string | undefined, config: Foreign): void {
  const name = request.replace(/\?.*$/s, "");
  const folder = importer ? dirname(importer) : config.root;
  const absolute = fileOf(request);
  let paths: string[] = [];
  if (absolute)
    paths = absolute.startsWith(resolve(config.root))
      ? [absolute]
      : [absolute, join(config.root, name)];
  else if (name.startsWith(".")) paths = [resolve(folder, name)];
  else if (config.resolve.tsconfigPaths) paths = pathsFor(name, folder);
  const compound = (config.resolve.extensions ?? []).filter(
    (it: string) => it.lastIndexOf(".") > 0,
  );
  for (const path of paths) for (const end of ["", ...compound]) noteImport(path + end);
}

/** A linked package may get the file later. */
function noteMissing(request: string, importer: string | undefined): void {
  if (!importer || !/^[@\w][^:\0]*$/.test(request)) return;
  for (let folder = importer; folder !== dirname(folder); folder = dirname(folder))
    noteImport(join(dirname(folder), "node_modules", request));
}

export class ViteModules {
  readonly #jobs = new AsyncLocalStorage<Job>();
  readonly #parts = new Map<string, Part>();
  /** What the runner itself looked at between transforms. */
  readonly #loose = newPart();
  readonly #shared = newPart();
  readonly #watched = new WeakSet<object>();

  watch(server: Foreign): void {
    // Version 5 has no environments.
    const environments = Object.entries<Foreign>(server.environments ?? { only: server });
    for (const [name, environment] of environments) {
      if (this.#watched.has(environment)) continue;
      this.#watched.add(environment);
      // What runs in this one is not among the modules that a worker tells of.
      this.#watchEnvironment(environment, name === "__vitest__");
    }
    if (server.environments) around(server, "transformRequest", (call) => this.#jobs.run({}, call));
  }

  /** For what no file can do without, such as a global setup. */
  share<T>(action: () => T): T {
    return this.#jobs.run({ part: this.#shared }, action);
  }

  /** A plugin may keep what it read for one module and use it for the next, so that is shared. */
  take(look: Look, path: string): void {
    const job = this.#jobs.getStore();
    const isOwn =
      path === job?.path ||
      (job?.isResolving && look !== "read") ||
      (job?.hasGlob && look === "list");
    keep(job ? (isOwn && job.part) || this.#shared : this.#loose, look, path);
    // A style sheet's imports have a resolver of their own.
    if (job && !isOwn && look === "read" && STYLES.test(path))
      keep(this.#shared, "list", dirname(path));
  }

  /** `loads`: the ids of the modules that each test file loaded. What none of them loaded is shared. */
  tell(loads: ReadonlyMap<string, readonly string[]>): void {
    for (const [key, entry] of this.#loose.looks)
      (this.#parts.get(entry[1]) ?? this.#shared).looks.set(key, entry);
    const unused = new Set(this.#parts.values());
    const tell = (file: string | undefined, parts: Set<Part>): void => {
      for (const part of parts) {
        unused.delete(part);
        for (const inner of part.imports) parts.add(inner);
        for (const look of part.looks.values()) noteFor({ file }, ...look);
        during({ file }, () => part.blind && blind(part.blind));
      }
    };
    for (const [file, ids] of loads)
      tell(file, new Set(ids.flatMap((id) => this.#parts.get(fileOf(id) ?? "") ?? [])));
    tell(undefined, new Set([this.#shared, ...unused]));
  }

  #partOf(key: string | undefined): Part {
    if (key === undefined) return this.#shared;
    const part = this.#parts.get(key) ?? newPart();
    this.#parts.set(key, part);
    return part;
  }

  #watchEnvironment(environment: Foreign, isShared: boolean): void {
    const { pluginContainer: plugins, config } = environment;
    const partOf = (path: string | undefined): Part => this.#partOf(isShared ? undefined : path);
    around(environment, "transformRequest", (call) => this.#jobs.run({}, call));
    before(plugins, "load", ([id]) => {
      const job = this.#jobs.getStore();
      const path = fileOf(id);
      if (path) this.share(() => noteTsconfigs(dirname(path)));
      // A later call is a plugin's, for another module.
      if (job && !job.part) Object.assign(job, { path, part: partOf(path) });
    });
    before(plugins, "transform", ([code]) => {
      const job = this.#jobs.getStore();
      if (job?.path) job.hasGlob ||= HAS_GLOB.test(code);
    });
    around(plugins, "resolveId", async (call, [request, from]) => {
      const outer = this.#jobs.getStore();
      // Without an importer, Vite and its plugins make one up.
      const importer = from?.endsWith("index.html") ? undefined : fileOf(from);
      const isNamed = !request.startsWith(".") && !fileOf(request);
      const part = isNamed ? this.#partOf(`import ${request}`) : newPart();
      let found: Foreign;
      try {
        return await this.#jobs.run({ part, isResolving: true }, async () => {
          guard(() => noteCandidates(request, importer, config));
          found = await call();
          if (!found) guard(() => noteMissing(request, importer));
          return found;
        });
      } catch (error) {
        part.blind = `it imports ${request}, which leads nowhere`;
        throw error;
      } finally {
        if (!found && request.startsWith("#"))
          part.blind = `it imports ${request}, which leads nowhere`;
        // The answer for a URL is kept for all who load what it leads to.
        const asker = outer?.part ?? partOf(importer ?? fileOf(found?.id));
        asker.imports.add(part);
      }
    });
  }
}
