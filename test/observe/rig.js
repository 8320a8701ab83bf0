// Projects that have real tools installed, run under the recorder.
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { useRecorder } from "../rig/observed.js";

/** TESTS_MODULES names another `node_modules`, with other versions of the tools. */
export function useTools(usual) {
  const { project, observe } = useRecorder();
  return function install(files, modules = process.env.TESTS_MODULES ?? usual) {
    const root = project(files);
    mkdirSync(join(root, "node_modules"), { recursive: true });
    for (const name of readdirSync(modules).filter((it) => !it.startsWith(".")))
      symlinkSync(join(modules, name), join(root, "node_modules", name));
    const PATH = [join(modules, ".bin"), process.env.TESTS_NODE ?? [], process.env.PATH].flat();
    const env = {
      PATH: PATH.join(delimiter),
      NO_COLOR: "1",
      UNASKED: "1",
      VITEST_FS_MODULE_CACHE: "false",
    };
    return async (line, skip = []) => {
      const seen = await observe(root, line, { skip, env });
      const units = { shared: seen.shared, beside: seen.beside, ...seen.files };
      const where = (test) =>
        Object.keys(units)
          .filter((name) => test(units[name]))
          .sort();
      return {
        ...seen,
        /** Who looked at it in that way. */
        who: (kind, name) => where((unit) => unit[kind].includes(name)),
        passed: where((unit) => unit.passed),
        blind: Object.values(units).flatMap((unit) => unit.blind ?? []),
      };
    };
  };
}
