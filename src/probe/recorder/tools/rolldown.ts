// Rolldown's native module lists the files that a build has loaded. Where else it looked is not known,
// so the gate counts each use of its resolver as a search of the whole project.
import { dirname, isAbsolute, resolve } from "node:path";
import { makeFolder, noteWrite } from "../files.js";
import { around, before, type Foreign, guard, onModule } from "../intercept.js";
import { asOf, blind, isNews, note, now, tell } from "../log.js";
import { coverAddon } from "../modules.js";
import { noteResolverOptions } from "./resolver.js";
import { isTested } from "./runner.js";
import { followTsconfig, noteTsconfigs } from "./tsconfigs.js";

const ADDON = /[\\/]rolldown-binding[^\\/]*\.node$/;
/** They compute on what they are given. */
const READS_NOTHING =
  /^((parse(Raw)?|minify|transform|moduleRunnerTransform|isolatedDeclaration)(Sync)?|collapseSourcemaps|(commit|create)Buffer|rawTransferSupported|\w+(AsyncRuntime|Memory(Stats)?)|initTraceSubscriber|registerPlugins)$/;

export function blindOnUse(owner: Foreign, names: string[]): void {
  for (const name of names) if (owner[name]) before(owner, name, goBlind);
}

export const goBlind = (): void => blind("it builds with Rolldown");

function noteSearch(): void {
  if (!isNews("rolldown")) return;
  tell({ is: "native", name: "rolldown", node: "", args: [], cwd: process.cwd(), at: now() });
}

function noteFile(look: "read" | "stat", id: unknown): void {
  if (typeof id !== "string" || !isAbsolute(id) || id.includes("\0")) return;
  for (const path of [id, id.replace(/[?#][^/]*$/, "")]) note(look, path);
  noteTsconfigs(dirname(id));
}

/** Each file that a call names, or that it finds. */
function watchLookups(owner: Foreign, names: RegExp): void {
  const found = (result: Foreign): unknown => {
    guard(() => noteFile("stat", result?.path ?? result?.id));
    return result;
  };
  for (const name of Object.getOwnPropertyNames(owner ?? {}).filter((it) => names.test(it)))
    around(owner, name, (call, [first]) => {
      noteSearch();
      if (name === "load") guard(() => noteFile("read", first));
      const result = call();
      return result?.then ? result.then(found) : found(result);
    });
}

function noteWrites({ dir = "dist", file }: Foreign, result: Foreign, home: string): void {
  for (const output of [...result.chunks, ...result.assets]) {
    const path = resolve(home, file ? dirname(file) : dir, output.getFileName());
    makeFolder(dirname(path), true);
    noteWrite(path);
  }
}

function watchBuilds(addon: Foreign): void {
  const { prototype } = addon.BindingBundler;
  for (const name of ["generate", "write"])
    around(prototype, name, async (call, [{ inputOptions, outputOptions }], bundler) => {
      const began = now();
      noteSearch();
      let result: Foreign;
      try {
        result = await call();
        return result;
      } finally {
        guard(() => {
          if (!result?.chunks) return blind("a build of Rolldown's fails");
          const { cwd, tsconfig, experimental } = inputOptions;
          // It then finds files that it does not load, which git may ignore.
          if (experimental?.lazyBarrel) goBlind();
          asOf(began, () => {
            if (typeof tsconfig === "string") followTsconfig(resolve(cwd, tsconfig));
            for (const path of bundler.getWatchFiles()) noteFile("read", resolve(cwd, path));
          });
          if (name === "write") noteWrites(outputOptions, result, cwd);
        });
      }
    });
  watchLookups(addon.BindingPluginContext.prototype, /^resolve$/);
  watchLookups(addon.BindingCallableBuiltinPlugin.prototype, /^(resolveId|load|transform)$/);
  watchLookups(addon.ResolverFactory.prototype, /^(a?sync|resolve\w+|find\w+)$/);
  before(addon, "ResolverFactory", noteResolverOptions);
  blindOnUse(
    addon,
    Object.keys(addon).filter((it) => /^[a-z]/.test(it) && !READS_NOTHING.test(it)),
  );
}

let watch = (addon: Foreign, path: string): void => {
  if (addon.BindingBundlerImpl) blind("it runs an early beta of Rolldown");
  else if (isTested("Rolldown", dirname(path), [1])) watchBuilds(addon);
};

/** For an adapter whose tool uses the module in ways that it knows better. */
export function onRolldown(action: (addon: Foreign) => void): void {
  watch = action;
}

export function adaptRolldown(): void {
  coverAddon(ADDON);
  onModule(ADDON, (addon, path) => {
    blindOnUse(addon, ["BindingDevEngine", "BindingWatcher"]);
    blindOnUse(addon.BindingBundler.prototype, ["scan"]);
    watch(addon, path);
  });
}
