// A worker of Vitest's runs one file, and gets each module as text from the main process.
import fs from "node:fs";
import { before, type Foreign, onBuiltin } from "../intercept.js";
import { currentWork, quietly, realPath, workFor } from "../log.js";

const { openSync, writeSync } = fs;
const { stringify } = JSON;

/** A line of the notes: a test file, and the id of a module that it has loaded. */
export type Load = [file: string, id: string];

export function adaptVitestWorker(notes: string): void {
  const fd = quietly(() => openSync(notes, "a"));
  // An environment loads before the worker shows which file it has.
  const ids: string[] = [];
  onBuiltin("vm", (vm) =>
    before(vm, "runInThisContext", ([, options]) => {
      if (options?.filename) ids.push(options.filename);
      const first = (globalThis as Foreign).__vitest_worker__?.ctx?.files?.[0];
      const test = first?.filepath ?? first;
      if (test && !currentWork().file) workFor({ file: realPath(test) });
      const { file } = currentWork();
      if (file) for (const id of ids.splice(0)) writeSync(fd, `${stringify([file, id])}\n`);
    }),
  );
}
