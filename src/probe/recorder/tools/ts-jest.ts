// Unless its modules are isolated, ts-jest checks each file against the types of the whole project.
import { around, type Foreign, guard } from "../intercept.js";
import { indivisible, isNews, noteFor, searchMode } from "../log.js";
import { transformAnew } from "./jest-cache.js";

const WHOLE = "ts-jest checks the types of the whole project";

const declaresGlobals = (text: string): boolean =>
  !/^(import|export)\b/m.test(text) || /\bdeclare\s+(global|module)\b/.test(text);

function noteTypes(configs: Foreign, text: string, path: string): void {
  if (configs.isolatedModules) return;
  if (isNews(WHOLE)) indivisible(WHOLE);
  // The compiler may get the text from Jest, and then does not read it.
  if (!configs.isTestFile(path)) noteFor({}, "read", path);
  // Only the tests that it compiles in one run can clash.
  else if (declaresGlobals(text)) transformAnew(path);
}

export function watchTsJest({ TsJestTransformer: { prototype } }: Foreign): void {
  around(prototype, "_configsFor", (call) => {
    searchMode("folders");
    try {
      return call();
    } finally {
      searchMode(undefined);
    }
  });
  around(prototype, "getCacheKey", (call, [text, path, options], transformer) => {
    const key = call();
    guard(() => noteTypes(transformer._configsFor(options), text, path));
    return key;
  });
}
