// Turns the events of a run into its trace. It goes through them twice, holding none: first for
// what was written, started and listened on, then for what was read.
import { basename, dirname, join, relative } from "node:path";
import { hasIgnoreRule } from "../git/untracked.js";
import type { Event, Work } from "../probe/events.js";
import { findTool } from "../tools/catalog.js";
import { Calls } from "./calls.js";
import { type NativeCall, nativeInputs } from "./native.js";
import type { Places } from "./places.js";
import { Ports, placeAt } from "./ports.js";
import { judgePrograms, lineOf, type Spawn, type Start } from "./programs.js";
import { type Access, addReads, type FileTrace, noReads, type Reads, type Trace } from "./trace.js";
import { variableInput } from "./variables.js";
import { Writes } from "./writes.js";

const MOST_PATHS = 3_000_000;
/** Vitest's typechecker keeps its own in Vitest's folder, and emits nothing. */
const BUILD_INFO = /(?<![\\/]vitest[\\/]dist[\\/].*)\.tsbuildinfo$/;
const MODULE = /(?:[\\/]index)?\.[cm]?[jt]sx?$/;
/** Node and the libraries in it ask for these before any code runs. */
const NODE_READS = ["NODE_OPTIONS", "NODE_PATH", "NODE_ICU_DATA", "TZ", "LANG", "LC_ALL"];
/** They compute on what they are given, or only watch. */
const HARMLESS_ADDON =
  /[\\/]node_modules[\\/](@rollup[\\/]rollup-[^\\/]+|@(oxc|yuku)-(parser|codegen|minify|transform)[\\/][^\\/]+|fsevents|bufferutil|utf-8-validate|bcrypt|argon2)[\\/]/;

function isHarmlessInGit(access: Access, path: string): boolean {
  if (access === "search" || (access === "stat" && basename(path) === ".git")) return true;
  // With no rule in it, it is as in every clone. A rule that comes later only takes files away from a tool.
  return /[\\/]info[\\/]exclude$/.test(path) && !hasIgnoreRule(path);
}

export class Reader {
  readonly #trace: Trace = {
    shared: noReads(),
    beside: noReads(),
    calls: new Map(),
    skippedCalls: new Set(),
    files: new Map(),
    skipped: new Set(),
    written: new Set(),
    made: new Set(),
    installed: new Set(),
  };
  readonly #writes = new Writes();
  readonly #calls = new Calls();
  readonly #starts = new Map<string, Start[]>();
  readonly #killed = new Set<string>();
  readonly #ports = new Ports();
  /** For each file that was found, how many passes it still owes. */
  readonly #owed = new Map<string, number>();
  readonly #failed = new Set<string>();
  readonly #spawns: [Spawn, Work][] = [];
  readonly #natives: [NativeCall, Pick<Spawn, "at">, Work][] = [];
  /** For each heir, those whose reads count for it too. */
  readonly #heirs = new Map<Reads, Set<Reads>>();
  #besideMayWrite = false;
  #count = 0;

  constructor(
    readonly places: Places,
    readonly passed: boolean,
    readonly env: NodeJS.ProcessEnv = {},
  ) {}

  /** Before the first pass, so that every path is placed alike. */
  link(event: Event): void {
    if (event.is === "write" && event.leads) this.places.addLink(event.path, event.leads);
  }

  survey(event: Event, work: Work): void {
    if (event.is === "write") this.#write(event, work);
    else if (event.is === "killed") this.#killed.add(event.id);
    else if (event.is === "start" && event.spawn)
      this.#starts.set(event.spawn, [...(this.#starts.get(event.spawn) ?? []), event]);
    else if (event.is === "listen") this.#ports.listen(event.address, work.file);
    else if (event.is === "native") this.#native(event, work);
    else if (event.is === "spawn") {
      this.#spawns.push([event, work]);
      for (const { isFirst, ...change } of lineOf(event.argv, event.cwd).changes) {
        // Otherwise its time is not known, so no read is taken to come after.
        const at =
          isFirst && (change.removes || change.folder)
            ? event.at - 0.001
            : Number.POSITIVE_INFINITY;
        this.#write({ is: "write", at, existed: true, ...change }, work, change.removes);
      }
    }
  }

  take(event: Event, work: Work): void {
    switch (event.is) {
      case "read":
      case "stat":
      case "list":
      case "search":
      case "resolve":
        this.#look(event.is, event.path, event.at, work);
        return;
      case "start":
        this.#trace.wasRecorded = true;
        if (event.runtime === "node") this.#variables(NODE_READS, false, work);
        return;
      case "variable":
        this.#variables([event.name], event.own, work);
        return;
      case "variables":
        this.#variables(event.names, false, work);
        return;
      case "connect":
        this.#connect(event.address, work);
        return;
      case "bind":
        this.#bind(event.address, work);
        return;
      case "addon":
        if (!HARMLESS_ADDON.test(event.path)) this.blind(`it loads ${basename(event.path)}`, work);
        return;
      case "blind":
        this.blind(event.why, work);
        return;
      case "indivisible":
        this.#trace.indivisible ??= event.why;
        return;
      case "cached":
        this.#trace.cachedAt = event.began;
        return;
      case "inherits":
        this.#inherit(this.#readsOf(work), this.#readsOf({ file: event.file }));
        return;
      case "leaves":
        this.#leave(event.what, this.#readsOf(work) as FileTrace);
        return;
      case "skipped":
        this.#trace.skipped.add(this.places.find(event.file).path);
        return;
      case "call":
        this.#calls.tally(event);
        return;
      case "found":
      case "ran":
        this.#tally(event);
        return;
      default:
        return;
    }
  }

  blind(why: string, work: Work = {}): void {
    this.#readsOf(work).blind ??= why;
  }

  /**
   * Between the passes, since a native tool tells what it wrote only when asked. `top` is the command
   * itself, where nothing but the status of a tool matters to what follows.
   */
  async judgeChildren(top: Spawn): Promise<void> {
    const looks = this.#spawns.map(([spawn, work]) => this.#spawn(spawn, work));
    const inputsOf = nativeInputs(this.env, this.places);
    for (const [call, spawn, given] of this.#natives) {
      const work = spawn === top ? { beside: true } : given;
      const run = this.passed && !work.file ? await inputsOf(call, spawn.at) : undefined;
      if (run ? run.writes : this.passed && call.tool.kinds[0] === "typecheck")
        this.#mayWrite(work);
      if (!run) this.blind(`it starts ${call.tool.name}`, given);
      else if (!work.beside) this.#trace.indivisible ??= `its code starts ${call.tool.name}`;
      if (run?.writes) this.#trace.writes = true;
      const unknown = run?.writes?.filter(({ path, folder }) => folder || !this.#writes.has(path));
      for (const write of unknown ?? []) this.#write(write, work);
      looks.push({ looks: run?.looks ?? [], at: spawn.at, work });
    }
    for (const { looks: all, at, work } of looks)
      for (const [access, path] of all) this.#look(access, path, at, work);
  }

  finish(): Trace {
    const trace = this.#trace;
    for (const [heir, sources] of this.#heirs)
      for (const from of sources) {
        addReads(heir, from);
        for (const further of this.#heirs.get(from) ?? []) sources.add(further);
      }
    for (const [file, reads] of trace.files) {
      reads.passed = this.#owed.get(file) === 0 && !this.#failed.has(file);
      // Only a file that passed is kept, so the command's pass would rest on too little.
      if (this.passed && !reads.passed) this.blind("it passes although not each of its files did");
      // A formatter also walks through caches, and tests may be compiled into one.
      if (this.places.ownerOf(file) === "nobody") {
        addReads(trace.shared, reads);
        trace.files.delete(file);
      }
      if (this.#writes.has(file)) reads.isBuilt = true;
      // Whatever ran it was not observed.
      else if (!reads.paths.read.size) reads.blind ??= "it was not seen to run";
    }
    this.#calls.addTo(trace);
    for (const path of this.#writes.madeUnseen())
      if (this.places.ownerOf(path) === "project") trace.made.add(this.#name(path));
    if (this.#besideMayWrite || !(trace.files.size || trace.skipped.size)) {
      addReads(trace.shared, trace.beside);
      trace.beside = noReads();
    }
    return trace;
  }

  #readsOf({ file, beside, call }: Work): Reads {
    if (!file && call) return this.#calls.readsOf(call);
    if (!file) return beside ? this.#trace.beside : this.#trace.shared;
    const { path } = this.places.find(file);
    const reads: FileTrace = this.#trace.files.get(path) ?? { ...noReads(), passed: false };
    this.#trace.files.set(path, reads);
    return reads;
  }

  /** What such a tool reads, all others may depend on. */
  #mayWrite({ beside, call }: Work): void {
    if (call) this.#calls.mayWrite(call);
    else if (beside) this.#besideMayWrite = true;
  }

  #inherit(heir: Reads, from: Reads): void {
    this.#heirs.set(heir, (this.#heirs.get(heir) ?? new Set<Reads>()).add(from));
  }

  #leave(what: string, file: FileTrace): void {
    file.leaves = (file.leaves ?? new Set<string>()).add(what);
  }

  #name(path: string): string {
    const name = relative(this.places.root, path).replaceAll("\\", "/");
    return name.startsWith("../") ? path : name || ".";
  }

  #tally(event: Extract<Event, { file: string; is: string }>): void {
    const { path } = this.places.find(event.file);
    this.#readsOf({ file: path });
    this.#owed.set(path, (this.#owed.get(path) ?? 0) + (event.is === "ran" ? -1 : 1));
    if (event.is === "ran" && !event.passed) this.#failed.add(path);
  }

  #write(event: Extract<Event, { is: "write" }>, work: Work, removesAll = false): void {
    const isEntry = event.leads || event.removes;
    const path = isEntry ? this.places.entry(event.path) : this.places.find(event.path).path;
    const owner = this.places.ownerOf(path);
    // A compiler's output may lie among the caches.
    if (owner === "nobody" && MODULE.test(path)) this.#mayWrite(work);
    if (owner === "nobody") return;
    if (this.#writes.size > MOST_PATHS) {
      this.blind("it writes too many files");
      return;
    }
    // Whether a link was written through, or replaced, is not known.
    const isThroughLink = !isEntry && path !== this.places.entry(event.path);
    this.#writes.add(
      path,
      { ...event, removesAll, keeps: event.keeps || isThroughLink },
      work.file,
    );
    if (event.folder && event.existed) return;
    if (owner === "project") this.#trace.writes = true;
    if (work.file && (owner === "project" || owner === "outside")) this.#trace.written.add(path);
    else this.#mayWrite(work);
  }

  #look(access: Access, given: string, at: number, work: Work): void {
    const { path, links } = this.places.find(given);
    // An incremental build writes only what is out of date.
    if (work.beside && BUILD_INFO.test(path)) this.#mayWrite(work);
    for (const link of links)
      if (
        !this.places.isGiven(this.places.find(link).path) ||
        this.places.ownerOf(link) === "project"
      )
        this.#add("read", link, at, work);
    if (!this.#add(access, path, at, work) || access !== "read" || !MODULE.test(path)) return;
    // A loader may have tried other names first, and Node reads the manifest out of sight.
    this.#add("resolve", path.replace(MODULE, ""), at, work);
    if (basename(path).startsWith("index."))
      this.#add("resolve", join(dirname(path), "index"), at, work);
    const manifest = this.places.manifestOf(dirname(path));
    if (manifest) this.#add("read", manifest, at, work);
  }

  /** Whether it is an input. */
  #add(access: Access, path: string, at: number, work: Work): boolean {
    const owner = this.places.ownerOf(path);
    if (owner === "nobody") return false;
    if ((access === "stat" || access === "resolve") && this.places.isGiven(path)) {
      if (access === "stat" || owner !== "project") return false;
    }
    const writer =
      access === "search" ? undefined : this.#writes.otherWriter(path, access, work.file);
    if (writer) {
      const reader = work.file ? this.#name(work.file) : "the rest of the command";
      this.#trace.indivisible ??= `${this.#name(writer)} writes in ${this.#name(path)}, where ${reader} looks`;
    }
    if (work.file && this.#writes.isScratch(path, work.file)) this.#claim(path, work);
    if (this.#writes.isMade(path, at)) {
      if (work.call) this.#calls.follows(work.call);
      if (work.file && owner === "project" && this.#writes.isBuilt(path))
        (this.#readsOf(work) as FileTrace).usesBuild = true;
      return false;
    }
    if (access === "stat" && this.#writes.isEnsured(path, at, work.file)) return false;
    if (owner === "installed") {
      if (access === "read") this.#trace.installed.add(path);
      return false;
    }
    if (owner === "git") {
      if (!isHarmlessInGit(access, path)) this.blind("it reads in .git", work);
      return false;
    }
    if (this.#writes.isRewritten(path)) {
      if (access === "read")
        this.blind(`it reads ${this.#name(path)}, which the run changes`, work);
    } else if (owner === "outside" && this.#writes.has(path)) return false;
    this.#writes.addLook(access, path, at);
    const paths = this.#readsOf(work).paths[access];
    if (paths.has(path)) return true;
    if (++this.#count > MOST_PATHS) this.blind("it reads too many files");
    else paths.add(path);
    return true;
  }

  #variables(names: readonly string[], isOwn: boolean, work: Work): void {
    const { variables } = this.#readsOf(work);
    for (const input of names.flatMap((name) => variableInput(name, isOwn) ?? []))
      variables.add(input);
  }

  #spawn(spawn: Spawn, work: Work): { looks: [Access, string][]; at: number; work: Work } {
    const line = lineOf(spawn.argv, spawn.cwd);
    const outcome = {
      starts: this.#starts.get(spawn.id) ?? [],
      wasKilled: this.#killed.has(spawn.id),
      mayBeCut: !this.passed && !work.file,
      wasWritten: (path: string) => this.#writes.has(this.places.find(path).path),
      variables: Object.keys(this.env).join(" "),
    };
    for (const call of judgePrograms(line, spawn, outcome, this.places))
      this.#natives.push([call, spawn, work]);
    this.#variables(line.variables, true, work);
    if (line.blind) this.blind(line.blind, work);
    return { looks: [["stat", spawn.cwd], ...line.looks], at: spawn.at, work };
  }

  #native(event: Extract<Event, { is: "native" }>, work: Work): void {
    const { name, node: file, script, args, cwd } = event;
    const tool = findTool(name, args);
    if (tool) this.#natives.push([{ tool, file, script, args, cwd }, event, work]);
    else this.blind(`it starts ${name}`, work);
  }

  #claim(what: string, work: Work): void {
    const file = this.#readsOf(work) as FileTrace;
    if (work.file) file.claims = (file.claims ?? new Set<string>()).add(what);
  }

  #bind(address: string, work: Work): void {
    if (!work.file) return;
    const file = this.#name(this.places.find(work.file).path);
    const other = this.#ports.bind(address, file);
    if (other)
      this.#trace.indivisible ??= `${other} and ${file} both listen on ${placeAt(address)}`;
    this.#claim(placeAt(address), work);
  }

  #connect(address: string, work: Work): void {
    const server = this.#ports.serverAt(address, work.file);
    if (server === "another file's")
      this.#trace.indivisible ??= "a test file's server is used outside that file";
    if (server !== "unknown") return;
    this.blind(`it connects to ${placeAt(address)}`, work);
    // It may count on nothing being there.
    this.#claim(placeAt(address), work);
  }
}
