// Files, seen where `fs` calls the system: one place for every form that it has.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../../util/errors.js";
import type { Event } from "../events.js";
import { around, before, binding, type Foreign, guard } from "./intercept.js";
import { blind, isNews, isWatched, note, now, pathOf, quietly, realPath, tell } from "./log.js";

const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, X_OK, COPYFILE_EXCL } = fs.constants;
const { lstatSync, readdirSync, statSync } = fs;
let exists: (path: string) => boolean;

/** These work on what is open already, or on manifests, which are inputs of everything. */
const NEEDS_NO_WATCH =
  /^(StatWatcher|FSReqCallback|FileHandle|close|read|readBuffers|write(Buffers?|String)|f(stat|sync|datasync|truncate|chmod|chown|utimes)|legacyMainResolve|getFormatOfExtensionlessFile|internalModuleReadJSON|handleToFd)$/;

type Change = Omit<Extract<Event, { is: "write" }>, "is" | "path" | "at" | "existed">;

export function noteWrite(given: unknown, change: Change = {}): void {
  const path = pathOf(given);
  if (path === undefined || !isWatched(path)) return;
  if (!isNews(`write ${change.keeps} ${change.folder} ${change.leads} ${change.removes} ${path}`))
    return;
  tell({ is: "write", path, at: now(), existed: !change.unique && exists(path), ...change });
}

function namesIn(path: string, statOf: typeof statSync): string[] | undefined {
  return attempt(() => quietly(() => (statOf(path).isDirectory() ? readdirSync(path) : undefined)));
}

/** Lists a folder and those in it, also behind links, and gives each other entry to `each`. */
function walk(given: unknown, each?: (path: string) => void, seen = new Set<string>()): void {
  const path = pathOf(given);
  if (path === undefined) return;
  const names = namesIn(path, statSync);
  if (names || (!each && !seen.size)) note("list", path);
  else note("stat", path);
  if (!names) each?.(path);
  else if (!seen.has(realPath(path))) {
    seen.add(realPath(path));
    for (const name of names) walk(join(path, name), each, seen);
  }
}

function removeAll(path: string): void {
  for (const name of namesIn(path, lstatSync) ?? []) removeAll(join(path, name));
  noteWrite(path, { removes: true });
}

/** Whether a call works depends on what is there. */
function isThere(given: unknown): boolean {
  const path = pathOf(given);
  note("stat", path);
  return path !== undefined && exists(path);
}

function create(given: unknown, change?: Change): void {
  const path = pathOf(given);
  if (path === undefined) return;
  note("stat", dirname(path));
  if (exists(dirname(path))) noteWrite(path, change);
}

function open(path: unknown, flags: number): void {
  if (!(flags & (O_WRONLY | O_TRUNC))) note("read", path);
  if (!(flags & (O_WRONLY | O_RDWR | O_CREAT))) return;
  if (flags & O_EXCL ? isThere(path) : !(flags & O_CREAT) && !isThere(path)) return;
  create(path, { keeps: !(flags & O_TRUNC) });
}

function copy(from: unknown, to: unknown): void {
  const [source, target] = [pathOf(from), pathOf(to)];
  if (source === undefined || target === undefined) return;
  if (isThere(source) && !exists(target)) create(target);
  walk(source, (file) => {
    note("read", file);
    if (exists(file)) noteWrite(target + file.slice(source.length));
  });
}

export function makeFolder(given: unknown, isRecursive: boolean): void {
  const path = pathOf(given);
  if (path === undefined) return;
  if (!isRecursive) {
    if (!isThere(path)) create(path, { folder: true });
    return;
  }
  if (!exists(path) && dirname(path) !== path) makeFolder(dirname(path), true);
  noteWrite(path, { folder: true });
}

function link(target: unknown, given: unknown): void {
  const path = pathOf(given);
  if (path && !isThere(path)) create(path, { leads: resolve(dirname(path), String(target)) });
}

const stat = ([path]: Foreign[]): void => note("stat", path);
const read = ([path]: Foreign[]): void => note("read", path);
const remove = ([path]: Foreign[]): unknown => isThere(path) && removeAll(pathOf(path) ?? "");
const touch = ([path]: Foreign[]): unknown => isThere(path) && noteWrite(path, { keeps: true });

const CALLS: Record<string, (args: Foreign[]) => unknown> = {
  access: ([path, mode]) => note(mode & X_OK ? "read" : "stat", path),
  existsSync: stat,
  stat,
  lstat: stat,
  statfs: stat,
  realpath: stat,
  // Some versions pass a receiver first.
  internalModuleStat: (args) => note("stat", args.at(-1)),
  // The gate reads each link on the way.
  readlink: stat,
  open: ([path, flags]) => open(path, flags),
  openFileHandle: ([path, flags]) => open(path, flags),
  readFileUtf8: ([path, flags]) => open(path, flags),
  writeFileUtf8: ([path, , flags]) => open(path, flags),
  readdir: ([path]) => note("list", path),
  readdirRecursive: ([path]) => walk(path),
  copyFile: ([from, to, mode]) => (mode & COPYFILE_EXCL && isThere(to)) || copy(from, to),
  cpSyncCheckPaths: ([from, to]) => [from, to].map(isThere),
  cpSyncOverrideFile: ([from, to]) => copy(from, to),
  cpSyncCopyDir: ([from, to, force]) => {
    if (!force && isThere(to)) walk(to, (file) => note("read", file));
    copy(from, to);
  },
  CpDirJob: (args) => CALLS.cpSyncCopyDir?.(args),
  ReadFileJob: ([path, flags]) => open(path, flags),
  WriteFileJob: ([path, flags]) => open(path, flags),
  link: ([from, to]) => isThere(to) || copy(from, to),
  symlink: ([target, path]) => link(target, path),
  rename: ([from, to]) => [copy(from, to), remove([from])],
  mkdir: ([path, , isRecursive]) => makeFolder(path, isRecursive),
  unlink: ([path]) =>
    isThere(path) && !namesIn(pathOf(path) ?? "", lstatSync) && noteWrite(path, { removes: true }),
  rmdir([path]) {
    note("list", path);
    if (namesIn(pathOf(path) ?? "", lstatSync)?.length === 0) remove([path]);
  },
  rmSync: ([path, , isRecursive]) => (isRecursive ? remove([path]) : CALLS.unlink?.([path])),
  chmod: touch,
  chown: touch,
  lchown: touch,
  utimes: touch,
  lutimes: touch,
};

function watchTemporaryFolders(system: Foreign): void {
  const made = (path: unknown): void =>
    guard(() => noteWrite(path, { folder: true, unique: true }));
  around(system, "mkdtemp", (call, [, , request]) => {
    if (request?.oncomplete) before(request, "oncomplete", ([, path]) => made(path));
    const result = call();
    if (result?.then) result.then(made, () => {});
    else made(result);
    return result;
  });
}

const DETAILS = /^(size|blocks|mode|[amc]time(Ms|Ns)?|birthtime(Ms|Ns)?)$/;

/** Most callers only ask what kind it is. For the others, the file's content matters. */
function watchDetails(stats: Foreign, path: string | undefined): void {
  if (!stats?.isFile?.() || !path || !isWatched(path)) return;
  const plain = Object.assign(Object.create(Object.getPrototypeOf(stats)), stats);
  const kind = { value: (type: unknown) => plain._checkModeProperty(type), configurable: true };
  Object.defineProperty(stats, "_checkModeProperty", kind);
  for (const key of Object.keys(stats).filter((it) => DETAILS.test(it))) {
    Object.defineProperty(stats, key, {
      get() {
        guard(() => note("read", path));
        return plain[key];
      },
      set(value) {
        plain[key] = value;
      },
    });
  }
}

function watchStats(owner: Foreign, name: string): void {
  around(owner, name, (call, args) => {
    const path = attempt(() => pathOf(args[0]));
    const watch = (stats: unknown): void => guard(() => watchDetails(stats, path));
    if (typeof args.at(-1) === "function")
      before(args, `${args.length - 1}`, ([, stats]) => watch(stats));
    const result = call();
    if (result?.then) {
      return result.then((stats: unknown) => {
        watch(stats);
        return stats;
      });
    }
    watch(result);
    return result;
  });
}

const openFolder = ([path, options]: Foreign[]): void =>
  options?.recursive ? walk(path) : note("list", path);

/** The result is the same whatever was there, so the looks that it takes on the way are no inputs. */
function clear([given, options]: Foreign[]): void {
  const path = options?.force && options.recursive && pathOf(given);
  if (path) removeAll(path);
}

function flagsOf(flag: string | number): number {
  if (typeof flag === "number") return flag;
  const access = flag.includes("+") ? O_RDWR : flag.includes("r") ? 0 : O_WRONLY;
  const creates = flag.includes("w") ? O_CREAT | O_TRUNC : flag.includes("a") ? O_CREAT : 0;
  return access | creates | (flag.includes("x") ? O_EXCL : 0);
}

/** `fs` took hold of the classes before any preload, so one that is new here would go unseen. */
function watchJobs(system: Foreign): void {
  for (const name of Object.keys(system)) {
    const isClass = /^[A-Z]/.test(name) && typeof system[name] === "function";
    if (isClass && !CALLS[name] && !NEEDS_NO_WATCH.test(name)) blind(`its Node has ${name}`);
  }
  if (system.ReadFileJob)
    before(fs, "readFile", ([path, options]) => open(path, flagsOf(options?.flag || "r")));
  if (system.WriteFileJob)
    before(fs, "writeFile", ([path, , options]) => open(path, flagsOf(options?.flag || "w")));
}

export function watchFiles(): void {
  const system = binding("fs");
  const { existsSync } = system;
  exists = (path) => attempt(() => existsSync.call(system, path)) === true;
  for (const name of Object.keys(system)) {
    if (typeof system[name] !== "function" || NEEDS_NO_WATCH.test(name)) continue;
    if (name === "mkdtemp") watchTemporaryFolders(system);
    else before(system, name, CALLS[name] ?? (() => blind(`it calls Node's ${name}`)));
  }
  watchJobs(system);
  before(binding("fs_event_wrap").FSEvent.prototype, "start", stat);
  for (const name of ["stat", "lstat", "statSync", "lstatSync"]) watchStats(fs, name);
  for (const name of ["rm", "rmSync"]) before(fs, name, clear);
  before(fs.promises, "rm", clear);
  // These reach the system another way.
  for (const name of ["opendir", "opendirSync"]) before(fs, name, openFolder);
  for (const name of ["openAsBlob", "watchFile"]) before(fs, name, read);
  for (const name of ["stat", "lstat"]) watchStats(fs.promises, name);
  before(fs.promises, "opendir", openFolder);
}
