// The native resolver of linters' plugins. A linter runs again for any new file, so what it finds is enough.
import { dirname, resolve } from "node:path";
import { around, before, type Foreign, guard, onModule } from "../intercept.js";
import { blind } from "../log.js";
import { coverAddon, noteImport } from "../modules.js";
import { followTsconfig, noteRequest } from "./tsconfigs.js";

const ADDON = /[\\/]@(unrs[\\/]resolver-|oxc-resolver[\\/])binding-[^\\/]+[\\/][^\\/]+\.node$/;
const FINDS_NOTHING = /^(constructor|cloneWithOptions|clearCache)$/;

export function noteResolverOptions([options]: Foreign[]): void {
  if (options?.tsconfig?.configFile) followTsconfig(resolve(options.tsconfig.configFile));
}

/** `from` is a folder for `sync` and `async`, and otherwise a file. */
function watchLookup(owner: Foreign, name: string): void {
  const found = (result: Foreign): unknown => {
    guard(() => result.path && noteImport(result.path));
    return result;
  };
  around(owner, name, (call, [from, request]) => {
    guard(() => noteRequest(request, /^a?sync$/.test(name) ? from : dirname(from)));
    const result = call();
    return result?.then ? result.then(found) : found(result);
  });
}

export function watchResolver(): void {
  coverAddon(ADDON);
  onModule(ADDON, (addon) => {
    const { prototype } = addon.ResolverFactory;
    for (const name of Object.getOwnPropertyNames(prototype)) {
      if (/^(a?sync|resolve(File|Dts)(As|S)ync)$/.test(name)) watchLookup(prototype, name);
      else if (!FINDS_NOTHING.test(name))
        before(prototype, name, () => blind(`its resolver runs ${name}`));
    }
    watchLookup(addon, "sync");
    before(prototype, "cloneWithOptions", noteResolverOptions);
    before(addon, "ResolverFactory", noteResolverOptions);
  });
}
