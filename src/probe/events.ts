// What an observed process tells the gate. Each process or thread appends JSON lines to a file of
// its own, `<any unique name>.jsonl`. It writes a line before it goes on, so a kill loses nothing.
// It leaves out what it has said already for the same `Work`. The gate resolves links and drops
// what is no input, so a recorder need not.

/** Holds a `Handover` as JSON. A recorder hides it from the code, and sets it for each child. */
export const OBSERVE = "VERIFY_OBSERVE";

/** The file in the folder that holds `Orders` as JSON. A recorder that cannot write removes it. */
export const ORDERS = "orders.json";

export interface Handover extends Work {
  folder: string;
  root: string;
  /** The `id` of the `spawn` that led to this process, also through a shell. */
  spawn: string;
  /** Only launchers and plain lines lie between the check and this process, so only its status counts. */
  direct?: boolean | undefined;
  /** What the launcher's standard streams lead to. A shell of its own may have put a pipe in between. */
  streams?: string | undefined;
}

/** In a shell line, what may feed a program or take its output. */
export const CONNECTS = /[|<>`]|\$\(/;

export interface Orders {
  root: string;
  /** Files that a runner should leave out: absolute, with links resolved. */
  skip: string[];
  /** The names of the calls that should end at once, as passed. */
  calls: string[];
  /** In the clock's milliseconds. What the run puts in Jest's cache gets this as its file time. */
  began: number;
  cache?: ValidCache | undefined;
}

/** The entries in Jest's cache that still hold. */
export interface ValidCache {
  /** When the runs that made them `began`. */
  runs: number[];
  /** Only those for installed files, since the runs were not seen whole. */
  isOnlyInstalled: boolean;
}

/** Whom the events that follow count for. With neither field, that is every file. */
export interface Work {
  /** A test file, or a file that a formatter judges. Absolute. */
  file?: string | undefined;
  /** A tool that only reads, and whose result no test depends on. */
  beside?: boolean | undefined;
  /** The name of that tool's call, if it is `direct`. */
  call?: string | undefined;
}

/** `at` is the system's clock in milliseconds, with a fraction. Paths are absolute. */
export type Event =
  /** The first line. `main` is the script; a thread or a fork has no `spawn`. */
  | {
      is: "start";
      runtime: "node" | "python";
      spawn?: string | undefined;
      main?: string | undefined;
    }
  | ({ is: "work" } & Work)
  /** `observe/trace.ts` explains these. */
  | { is: "read" | "stat" | "list" | "search" | "resolve"; path: string; at: number }
  /**
   * Said before the change. `existed`: something was at the path. `keeps`: the old bytes live on,
   * as in an append. Making a folder and removing count too. `folder`: a `mkdir`, which changes
   * nothing if it `existed`. `leads`: the target of a new link, which may be gone by the end.
   */
  | {
      is: "write";
      path: string;
      at: number;
      existed: boolean;
      keeps?: boolean | undefined;
      folder?: boolean | undefined;
      leads?: string | undefined;
      /** It removes the entry, and not what a link there leads to. */
      removes?: boolean | undefined;
      /** Its name was made up for this use, so nothing else will come upon it. */
      unique?: boolean | undefined;
    }
  /** `own`: the project's code asked, not an installed package or the runtime. */
  | { is: "variable"; name: string; own: boolean }
  /** A test or the project's code took all values. */
  | { is: "variables"; names: string[] }
  /**
   * `argv` as the system gets it, so a shell line is `[shell, "-c", line]`. `path` is the
   * child's PATH. The gate wants a `start` with this id from each program in it that is not harmless.
   */
  | { is: "spawn"; id: string; argv: string[]; cwd: string; path: string; at: number }
  /** Its parent ended a child, which may not have got as far as its `start`. */
  | { is: "killed"; id: string }
  /** `address` is a port on this machine, a socket's absolute path, or else `host:port`. */
  | { is: "listen" | "connect"; address: string }
  /** It asks for this very port or socket, whether it gets it or not. */
  | { is: "bind"; address: string }
  /** A native module was loaded. The gate knows which are harmless. */
  | { is: "addon"; path: string }
  /** This process is a tool whose native module does the work, so the gate has to ask it. */
  | {
      is: "native";
      name: string;
      node: string;
      script?: string;
      args: string[];
      cwd: string;
      at: number;
    }
  /** A phrase, such as "it starts git". `blind` counts for the current `Work`. */
  | { is: "blind" | "indivisible"; why: string }
  /** Also all that this test file depends on, since a module may have kept something of it. */
  | { is: "inherits"; file: string }
  /** The current test file leaves objects changed for later ones. `what` names their module. */
  | { is: "leaves"; what: string }
  /** The run has put something in Jest's cache. */
  | { is: "cached"; began: number }
  /** A runner means to run the file. It has passed if each `found` has a `ran` that passed. */
  | { is: "found" | "skipped"; file: string }
  | { is: "ran"; file: string; passed: boolean }
  /** Of a linter or typechecker. `name` is its program, a space and a digest of its arguments. */
  | { is: "call"; name: string; state: "begun" | "passed" | "skipped" };
