// What a tool's report is brought down to, whether a probe inside the tool writes it or the gate reads it.

/** Names the folder in which each process that reports writes a file of entries, one JSON value to a line. */
export const REPORT_FOLDER = "VERIFY_REPORT";
/** The file in that folder that holds the gate's `Request`. */
export const REQUEST_FILE = "request.json";

/** They replay what passed, so their tasks do not report. */
export const ENGINES = /^(turbo|nx|lerna|wireit)$/;

/** The recorder sets this on the `process` of a tool whose cache it keeps from passing broken code. */
export const CACHE_IS_WATCHED = Symbol.for("verify-gate.cache");

export interface Request {
  /** Of the test files that the runner finds, only these are to run. Absolute paths. */
  files?: string[];
}

/** A tool has begun its work. The entries up to `end` are its own. */
export interface Start {
  kind: "start";
  /** Its name in the catalog. */
  tool: string;
  cwd: string;
  args: string[];
  /** It names only failures, and maybe not all. */
  isPartial?: true;
}

export interface Place {
  /** Absolute, or relative to the tool's `cwd`. */
  file?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
}

/** A test's last result. A suite is no test. */
export interface TestEntry extends Place {
  kind: "test";
  status: "passed" | "failed" | "skipped";
  /** With the names of its suites, as the runner shows it. */
  name: string;
  message?: string | undefined;
  /** What selects it on the runner's command line, if that is not its name. Empty if only its file does. */
  id?: string | undefined;
  /** It passed on a retry of the runner's own. */
  flaky?: true;
}

/** Anything else that makes a tool fail: a rule's error, a type error, a test file that does not load. */
export interface FaultEntry extends Place {
  kind: "fault";
  /** The rule, the error's code, or what failed. */
  name: string;
  message: string;
}

/** The tool has told all. A report without it was cut short. */
export interface End {
  kind: "end";
}

export type Entry = Start | TestEntry | FaultEntry | End;
