// What the native parts of Vite read for its config.
import { dirname, resolve } from "node:path";
import { around, type Foreign, guard } from "../intercept.js";
import { blind, note, tell } from "../log.js";
import { noteImport } from "../modules.js";
import { onEsbuild } from "./esbuild.js";
import { blindOnUse, goBlind, onRolldown } from "./rolldown.js";
import { textOf } from "./runner.js";
import { noteTsconfigs } from "./tsconfigs.js";

/** Vite has a plugin of this name only where it bundles a config. */
const isConfig = (plugins: Foreign[] = []): boolean =>
  plugins.some((it) => it?.name === "externalize-deps");

function noteVariables(names: Iterable<string>): void {
  tell({ is: "variables", names: [...names] });
}

/** Vite fills in `$NAME` from a copy of the environment. */
export function noteEnvFile(path: string): void {
  noteVariables(textOf(path).match(/(?<=\$\{?)\w+/g) ?? []);
}

function noteConfigSource(path: string): void {
  note("read", path);
  noteImport(path);
  noteTsconfigs(dirname(path));
  const text = textOf(path);
  // An import in a `try` may have found nothing, and one with a template takes a whole folder.
  const calls = /\b(?:import|require)\s*\(\s*["'`](\.[^"'`$]*)(\$?)/g;
  for (const [, name, isTemplate] of text.matchAll(calls)) {
    if (isTemplate) blind(`${path} imports by a pattern`);
    else noteImport(resolve(dirname(path), `${name}`));
  }
  // That hands the config a copy of the environment.
  if (/\bloadEnv\b/.test(text))
    noteVariables([...Object.keys(process.env), ...(text.match(/\b[A-Z][A-Z\d_]+\b/g) ?? [])]);
}

export function watchConfigBundles(): void {
  onEsbuild(({ plugins }, sources) => {
    if (isConfig(plugins)) for (const path of sources) noteConfigSource(path);
  });
  onRolldown((addon) => {
    const { prototype } = addon.BindingBundler;
    blindOnUse(prototype, ["write"]);
    blindOnUse(addon, ["ResolverFactory"]);
    around(prototype, "generate", async (call, [options], bundler) => {
      const result = await call();
      guard(() => {
        if (!isConfig(options.inputOptions.plugins)) return goBlind();
        for (const path of bundler.getWatchFiles()) noteConfigSource(path);
      });
      return result;
    });
  });
}
