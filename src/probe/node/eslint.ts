// ESLint takes one formatter only. The probe reads what that is handed, with suppressions applied.
import { createRequire } from "node:module";
import { join } from "node:path";
import { attempt } from "../../util/errors.js";
import { type Foreign, wrap } from "./patch.js";
import { Report, withdraw } from "./report.js";

const ERROR = 2;

function tell(results: Foreign[], meta: Foreign): void {
  const report = new Report("eslint");
  report.guard(() => {
    for (const { filePath: file, messages } of results) {
      for (const { severity, ruleId, message, line, column } of messages) {
        if (severity !== ERROR && !meta?.maxWarningsExceeded) continue;
        report.add({ kind: "fault", name: ruleId ?? "eslint", file, line, column, message });
      }
    }
    report.finish();
  });
}

function attach(home: string): void {
  const require = createRequire(join(home, "package.json"));
  // Versions 8 and 9 have one class for each kind of config.
  const { FlatESLint, LegacyESLint } = attempt(() => require("./lib/unsupported-api.js")) ?? {};
  for (const engine of new Set([require("./lib/api.js").ESLint, FlatESLint, LegacyESLint])) {
    if (!engine) continue;
    wrap(engine.prototype, "loadFormatter", async (load, args) => {
      const formatter = await load(...args);
      attempt(() =>
        wrap(formatter, "format", (format, given) => {
          tell(given[0], given[1]);
          return format(...given);
        }),
      );
      return formatter;
    });
  }
}

export function probeEslint(home: string): void {
  withdraw();
  // By then ESLint has loaded itself, through its compile cache.
  process.nextTick(() => attempt(() => attach(home)));
}
