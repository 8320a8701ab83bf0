// Ways to get between a program and what it calls, without its noticing.
import Module from "node:module";
import { attempt } from "../../util/errors.js";
import type { Foreign } from "../node/patch.js";
import { blind } from "./log.js";

export type { Foreign };

const { apply, construct } = Reflect;

/** A fault of the recorder's must neither reach the program nor go unnoticed. */
export function guard(action: () => void): void {
  try {
    action();
  } catch (error) {
    blind(`it could not be observed (${(error as Error)?.message})`);
  }
}

/** A proxy keeps the function's name, length and properties. `call` runs it with `args` as they then are. */
export function around(
  owner: Foreign,
  name: string,
  action: (call: () => Foreign, args: Foreign[], receiver: Foreign) => unknown,
): void {
  owner[name] = new Proxy(owner[name], {
    apply: (target, receiver, args) => action(() => apply(target, receiver, args), args, receiver),
    construct: (target, args, kind) =>
      action(() => construct(target, args, kind), args, undefined) as object,
  });
}

export function before(
  owner: Foreign,
  name: string,
  action: (args: Foreign[], receiver: Foreign) => void,
): void {
  around(owner, name, (call, args, receiver) => {
    guard(() => action(args, receiver));
    return call();
  });
}

/** The calls that led to the function `above`, nearest first. */
export function callSites(
  limit: number,
  above: (...args: Foreign[]) => unknown,
): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = limit;
    Error.captureStackTrace(holder, above);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } catch {
    return [];
  } finally {
    attempt(() => Object.assign(Error, { prepareStackTrace, stackTraceLimit }));
  }
}

/** The nearest caller that is neither Node nor the recorder. */
export function caller(): NodeJS.CallSite | undefined {
  return callSites(30, caller).find(
    (it) => /^(?!node:)./.test(it.getFileName() ?? "") && it.getFileName() !== __filename,
  );
}

const exitActions: ((hasFailed: boolean) => void)[] = [];

/**
 * After the other listeners, in one of which Jest sets its status. The first call must come before the
 * program loads, since a library may put back the `emit` that it found.
 */
export function atExit(action: (hasFailed: boolean) => void): void {
  if (exitActions.push(action) > 1) return;
  around(process, "emit", (call, [event, code]) => {
    const result = call();
    if (event !== "exit") return result;
    for (const each of exitActions) guard(() => each(Boolean(Number(code || process.exitCode))));
    return result;
  });
}

/** Node's own way to the system. All of its modules go through these, whoever holds or mocks them. */
export function binding(name: string): Foreign {
  const host: Foreign = process;
  if (host.noDeprecation) return host.binding(name);
  host.noDeprecation = true;
  try {
    return host.binding(name);
  } finally {
    delete host.noDeprecation;
  }
}

const awaited = new Map<string, () => void>();

/** Loading all of Node's modules to patch them would cost more than many a test takes. */
export function onBuiltin(name: string, patch: (exports: Foreign) => void): void {
  const entry = `NativeModule ${name}`;
  const run = (): void => guard(() => patch(require(`node:${name}`)));
  if ((process as Foreign).moduleLoadList.includes(entry)) run();
  else awaited.set(entry, run);
}

type Patch = (exports: Foreign, path: string) => unknown;
const patches: [RegExp, Patch][] = [];
/** The CommonJS files that are being loaded, with forward slashes. A patch finds its own last. */
export const loading: string[] = [];

/** For a CommonJS file, by its path with forward slashes. What `patch` returns replaces its exports. */
export function onModule(path: RegExp, patch: Patch): void {
  patches.push([path, patch]);
}

export function watchLoads(): void {
  // Node appends to this list after each of its modules, and a new index is looked up in the prototype.
  const list = (process as Foreign).moduleLoadList;
  const set: ProxyHandler<object>["set"] = (target, key, entry, receiver) => {
    const isSet = Reflect.set(target, key, entry, receiver);
    awaited.get(entry)?.();
    return isSet;
  };
  Object.setPrototypeOf(list, new Proxy(Array.prototype, { set }));
  if (!attempt(() => list.includes("NativeModule fs"))) blind("its Node keeps no list of modules");

  around(Module.prototype, "load", (call, [file], module) => {
    const path = String(file).replaceAll("\\", "/");
    const due = patches.filter(([pattern]) => pattern.test(path));
    const patchAll = (): void => {
      for (const [, patch] of due.splice(0))
        guard(() => {
          module.exports = patch(module.exports, path) ?? module.exports;
        });
    };
    // Before `load` returns, Node has put the exports aside for an `import`.
    if (due.length > 0)
      around(module, "_compile", (compile) => {
        const result = compile();
        patchAll();
        return result;
      });
    loading.push(path);
    try {
      call();
      patchAll();
    } finally {
      loading.pop();
    }
  });
}
