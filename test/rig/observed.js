// Runs a command in a folder of files under the recorder, without the gate around it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { build } from "rolldown";
import { afterAll, beforeAll } from "vitest";
import { openTracer } from "../../src/observe/tracer.js";

/** A test file calls this once. TESTS_NODE names the folder of another Node to observe. */
export function useRecorder() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "observed-")));
  const recorder = join(top, "gate/recorder.cjs");
  const output = { file: recorder, format: "cjs", strict: true };
  beforeAll(() => build({ input: "src/probe/recorder/main.ts", platform: "node", output }));
  beforeAll(() => cpSync("src/probe/python", join(top, "gate/python"), { recursive: true }));
  afterAll(() => rmSync(top, { recursive: true, force: true }));

  /** A file that starts with `#!` is a program. */
  function project(files) {
    const root = mkdtempSync(join(top, "project-"));
    for (const [name, text] of Object.entries({ "package.json": "{}", ...files })) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    return root;
  }

  /** `wrapper` is a program with arguments that runs the shell. */
  async function observe(root, line, { skip = [], env = {}, wrapper = [] } = {}) {
    const PATH = [process.env.TESTS_NODE ?? [], process.env.PATH].flat().join(delimiter);
    const tracer = await openTracer({
      line,
      root,
      cwd: root,
      env: { HOME: top, TMPDIR: tmpdir(), PATH, ...env },
      skip: skip.map((it) => join(root, it)),
      recorder,
    });
    const [program, ...args] = [...wrapper, "sh", "-c", tracer.line];
    const child = spawn(program, args, { cwd: root, env: tracer.env, stdio: ["ignore"] });
    let text = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (it) => (text += it));
    const [status] = await once(child, "close");
    const trace = await tracer.finish(status === 0);
    const names = (paths) => [...paths].map((it) => relative(root, it) || ".").sort();
    const plain = ({ paths, variables, ...rest }) => ({
      ...Object.fromEntries(Object.entries(paths).map(([key, set]) => [key, names(set)])),
      variables: [...variables],
      ...rest,
    });
    return {
      status,
      text,
      shared: plain(trace.shared),
      beside: plain(trace.beside),
      calls: Object.fromEntries([...trace.calls].map(([it, reads]) => [it, plain(reads)])),
      files: Object.fromEntries([...trace.files].map(([it, reads]) => [names([it]), plain(reads)])),
      skipped: names(trace.skipped),
      written: names(trace.written),
      indivisible: trace.indivisible,
    };
  }

  return { project, observe };
}
