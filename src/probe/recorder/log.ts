// The recorder's end of the channel, and what an adapter for a tool may tell it.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt } from "../../util/errors.js";
import { type Event, type Handover, ORDERS, type Orders, type Work } from "../events.js";

export type Look = "read" | "stat" | "list" | "search" | "resolve";

// Tests replace these.
const { existsSync, openSync, readFileSync, unlinkSync } = fs;
const realpath = fs.realpathSync.native;
const { stringify } = JSON;
const { byteLength } = Buffer;
const { timeOrigin } = performance;
const elapsed = performance.now.bind(performance);

const MOST_WORKS = 64;
const PACKAGE = /^\/.*\/node_modules\/(?:@[^/]+\/)?[^/@.][^/]*(?=\/)/;

let folder = "";
let root = "";
let append: ((line: string) => boolean) | undefined;
let work: Work = {};
let workKey = "";
let toldKey = "";
let said = new Set<string>();
const saidFor = new Map([[workKey, said]]);
let lastTime = 0;
let quiet = 0;
let backdated: number | undefined;
let search: "folders" | "entries" | undefined;
const searched = new Set<string>();
const installed = new Map<string, boolean>();
const ignored: ((path: string) => boolean)[] = [];
let diversion: ((look: Look, path: string) => boolean) | undefined;
let ordered: Omit<Orders, "root"> | undefined;
let toSkip: Set<string> | undefined;

export const uniqueName = (
  (random) => () =>
    `${process.pid}-${random().toString(36).slice(2)}`
)(Math.random);

/** `write` is Node's own, which no mock of the file system reaches. */
export function openLog(handover: Handover, write: (fd: number, line: string) => number): void {
  ({ folder, root } = handover);
  const fd = openSync(join(folder, `${uniqueName()}.jsonl`), "ax");
  append = (line) => attempt(() => write(fd, line)) === byteLength(line);
}

export function tell(event: Event): void {
  if (!append) return;
  const change = toldKey === workKey ? "" : `${stringify({ is: "work", ...work })}\n`;
  toldKey = workKey;
  if (append(`${change}${stringify(event)}\n`)) return;
  append = undefined;
  attempt(() => unlinkSync(join(folder, ORDERS)));
}

/** Whether this is new for the current work. */
export function isNews(key: string): boolean {
  return !said.has(key) && Boolean(said.add(key));
}

export const wasSaid = (key: string): boolean => said.has(key);

/** Never the same twice, so that order is kept. */
export function now(): number {
  lastTime = Math.max(timeOrigin + elapsed(), lastTime + 0.001);
  return lastTime;
}

/** Undefined for a descriptor, and for what Node will refuse. */
export function pathOf(given: unknown): string | undefined {
  if (typeof given === "string") {
    const path = given.replace(/^\\\\\?\\(UNC(?=\\))?/, (_, share) => (share ? "\\" : ""));
    // The system follows a link before it goes up, and `resolve` does not.
    const up = /^(.*[^./][/\\]\.\.)([/\\].*)?$/.exec(path);
    if (!up?.[1]) return resolve(path);
    note("stat", up[1].slice(0, -3));
    return join(realPath(up[1]), up[2] ?? "");
  }
  if (ArrayBuffer.isView(given)) return pathOf(Buffer.from(given as Uint8Array).toString());
  return (given as URL | undefined)?.href ? attempt(() => fileURLToPath(given as URL)) : undefined;
}

export function realPath(path: string): string {
  return attempt(() => quietly(() => realpath(path))) ?? resolve(path);
}

export function isWatched(path: string): boolean {
  return !quiet && !ignored.some((test) => test(path));
}

/** In a listing, or as a script among the operands. */
function isFound(path: string): boolean {
  if (searched.has(dirname(path))) return true;
  return /\.[cm]?[jt]sx?$/.test(path) && quietly(() => existsSync(path));
}

/** A `node_modules` that has no manifest beside it is no install. */
function isPackage(path: string): boolean {
  const above = path.slice(0, path.indexOf("/node_modules/"));
  return (
    PACKAGE.test(path) && (!above.startsWith(`${root}/`) || existsSync(`${above}/package.json`))
  );
}

/**
 * Whether it lies in an installed package, and not in a linked folder of the project's. Of such a path
 * only a read is an input, and the other looks are most of all that a process does.
 */
function isInstalled(given: unknown): boolean {
  const home = typeof given === "string" && PACKAGE.exec(given)?.[0];
  if (!home || given.includes("..")) return false;
  if (!installed.has(home))
    installed.set(home, attempt(() => quietly(() => isPackage(`${realpath(home)}/`))) === true);
  return installed.get(home) === true;
}

export function note(look: Look, given: unknown): void {
  if (quiet || (look !== "read" && isInstalled(given))) return;
  const path = pathOf(given);
  if (path === undefined) return;
  if (diversion && isWatched(path) && quietly(() => diversion?.(look, path))) return;
  if (search === "entries" && look === "stat" && isFound(path)) return;
  const is = search && look === "list" ? "search" : look;
  if (is === "search") searched.add(path);
  if (isNews(`${is} ${path}`) && isWatched(path)) tell({ is, path, at: backdated ?? now() });
}

// For adapters.

export const projectRoot = (): string => root;
export const currentWork = (): Work => work;
export const handOver = (spawn: string, to = work): Handover => ({ folder, root, spawn, ...to });

/** What this thread does from now on counts for that work, and so do the children that it starts. */
export function workFor(next: Work): void {
  work = { file: next.file, beside: next.beside, call: next.call };
  workKey = next.file ?? next.call ?? (next.beside ? "beside" : "");
  if (saidFor.size > MOST_WORKS) saidFor.clear();
  said = saidFor.get(workKey) ?? new Set();
  saidFor.set(workKey, said);
}

/** For the synchronous part of `action`. */
export function during<T>(next: Work, action: () => T): T {
  const outer = work;
  workFor(next);
  try {
    return action();
  } finally {
    workFor(outer);
  }
}

/** Nothing that the synchronous part of `action` does to files is recorded. */
export function quietly<T>(action: () => T): T {
  quiet++;
  try {
    return action();
  } finally {
    quiet--;
  }
}

/** What the synchronous part of `action` notes was looked at that early. */
export function asOf(time: number, action: () => void): void {
  backdated = time;
  try {
    action();
  } finally {
    backdated = undefined;
  }
}

/** Leaves out such paths for good, in this thread. */
export function ignore(test: (path: string) => boolean): void {
  ignored.push(test);
}

/** While it is set, a listing is a `search`. With `entries`, a stat of what was found is nothing. */
export function searchMode(mode: typeof search): void {
  search = mode;
}

/** Offers each look to an adapter first. One for which it returns true is the adapter's to tell. */
export function divert(take: typeof diversion): void {
  diversion = take;
}

/** For a look that was diverted. */
export function noteFor(whom: Work, is: Look, path: string, at = now()): void {
  during(whom, () => isNews(`${is} ${path}`) && tell({ is, path, at }));
}

export function blind(why: string): void {
  if (isNews(why)) tell({ is: "blind", why });
}

export function indivisible(why: string): void {
  toSkip = new Set();
  tell({ is: "indivisible", why });
}

export function orders(): Omit<Orders, "root"> {
  const read = (): Orders => JSON.parse(quietly(() => readFileSync(join(folder, ORDERS), "utf8")));
  ordered ??= attempt(read) ?? { skip: [], calls: [], began: Math.round(timeOrigin) };
  return ordered;
}

/** A runner has found this file, by its real path. False if it is to be left out. */
export function takes(file: string): boolean {
  toSkip ??= new Set(orders().skip);
  const isTaken = !toSkip.has(file);
  tell({ is: isTaken ? "found" : "skipped", file });
  return isTaken;
}

/** Once for each time that a file was taken. */
export function ran(file: string, passed: boolean): void {
  tell({ is: "ran", file, passed });
}
