// Which variables a program asks for.
import { isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt } from "../../util/errors.js";
import { OF_THE_LOCALE, OF_THE_SESSION, SET_ON_THE_WAY } from "../session-variables.js";
import { around, callSites, type Foreign, guard, onBuiltin } from "./intercept.js";
import { currentWork, isNews, projectRoot, tell, wasSaid } from "./log.js";

/** These copy the environment only for a child, which is observed in its turn. */
const STARTS_CHILDREN =
  /^node:(child_process|internal\/(worker|test_runner|cluster))|node_modules[\\/](execa|tinyexec|nano-spawn|cross-spawn|npm-run-path|foreground-child|process-on-spawn|tinypool|jest-worker|jest-util)[\\/]/;

const watched = new WeakSet<object>();
const later = queueMicrotask;
let isLauncher = false;
let isForThread = false;

export function copyForThread(variables: object): NodeJS.ProcessEnv {
  isForThread = true;
  try {
    return { ...variables };
  } finally {
    isForThread = false;
  }
}

/** This thread's installed code copies the environment only to hand it on, unless it works for a file. */
export function copiesForChildren(): void {
  isLauncher = true;
}

function callerOf(trap: (...args: Foreign[]) => unknown): string {
  const file =
    callSites(3, trap)
      .map((it) => it.getFileName())
      .find(Boolean) ?? "";
  return file.startsWith("file:") ? (attempt(() => fileURLToPath(file)) ?? "") : file;
}

/** Code of unknown origin is taken for the project's. */
function isOwn(file: string): boolean {
  if (!isAbsolute(file)) return !file.startsWith("node:");
  const root = projectRoot() + sep;
  return (
    file.startsWith(root) && !/(^|[\\/])(node_modules|\.yarn|\.pnp\.)/.test(file.slice(root.length))
  );
}

function noteVariable(name: string, caller: () => string): void {
  if (wasSaid(`$ ${name}`) || SET_ON_THE_WAY.test(name)) return;
  // A stack is costly, and for most names it makes no difference.
  const needsOwn = OF_THE_SESSION.test(name) || OF_THE_LOCALE.test(name);
  const own = needsOwn && isOwn(caller());
  if ((own || !needsOwn) && isNews(`$ ${name}`)) tell({ is: "variable", name, own });
}

/** A view of an environment, or of a copy of one, that records what is asked of it. */
export function watchedVariables<T extends object>(variables: T): T {
  if (watched.has(variables)) return variables;
  /** A copy lists the names and then takes each in turn, which is not asking by name. */
  let copy: { names: string[]; taken: number; described: number } | undefined;
  const ask = (name: string | symbol, trap: (...args: Foreign[]) => unknown): void => {
    if (typeof name === "string") guard(() => noteVariable(name, () => callerOf(trap)));
  };
  const handler: Required<
    Pick<ProxyHandler<T>, "get" | "has" | "set" | "ownKeys" | "getOwnPropertyDescriptor">
  > = {
    get(target, name) {
      if (copy?.names[copy.taken] === name) copy.taken++;
      else ask(name, handler.get);
      return Reflect.get(target, name);
    },
    has(target, name) {
      ask(name, handler.has);
      return name in target;
    },
    getOwnPropertyDescriptor(target, name) {
      if (copy?.names[copy.described] === name) copy.described++;
      else if (!copy?.names.includes(name as string)) ask(name, handler.getOwnPropertyDescriptor);
      return Reflect.getOwnPropertyDescriptor(target, name);
    },
    set: (target, name, value, receiver) =>
      Reflect.set(target, name, value, receiver === view ? target : receiver),
    ownKeys(target) {
      const names = Object.keys(target);
      const caller = callerOf(handler.ownKeys);
      const isHandedOn =
        STARTS_CHILDREN.test(caller) ||
        isForThread ||
        (isLauncher && !currentWork().file && !isOwn(caller));
      if (!isHandedOn && isOwn(caller) && isNews(`$$ ${names}`)) tell({ is: "variables", names });
      // What other code takes counts name by name, so a mere look at the names is nothing.
      const mine = { names, taken: isHandedOn || isOwn(caller) ? 0 : names.length, described: 0 };
      copy = mine;
      later(() => {
        if (copy === mine) copy = undefined;
      });
      return Reflect.ownKeys(target);
    },
  };
  const view = new Proxy(variables, handler);
  watched.add(view);
  return view;
}

function withPlainVariables(value: Foreign, seen = new Map<unknown, unknown>()): unknown {
  if (watched.has(value)) return { ...value };
  const isPlain = Array.isArray(value) || value?.constructor === Object;
  if (!isPlain || seen.has(value)) return seen.get(value) ?? value;
  const copy: Foreign = Array.isArray(value) ? [] : {};
  seen.set(value, copy);
  for (const key of Object.keys(value)) copy[key] = withPlainVariables(value[key], seen);
  return copy;
}

/** V8 clones no proxy. */
function mendCloning(owner: Foreign, name: string): void {
  around(owner, name, (call, args) => {
    try {
      return call();
    } catch (error) {
      if (!/could not be cloned/.test((error as Error)?.message)) throw error;
      args[0] = withPlainVariables(args[0]);
      return call();
    }
  });
}

export function watchVariables(): void {
  let view: unknown = watchedVariables(process.env);
  Object.defineProperty(process, "env", {
    get: () => view,
    set(next) {
      view = next && typeof next === "object" ? watchedVariables(next) : next;
    },
  });
  mendCloning(globalThis, "structuredClone");
  onBuiltin("worker_threads", ({ MessagePort }) =>
    mendCloning(MessagePort.prototype, "postMessage"),
  );
  onBuiltin("v8", (v8) => mendCloning(v8, "serialize"));
}
