import { Writable } from "node:stream";
import { createReporter } from "../../src/report/index.js";

export function sink(properties = {}) {
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  const bytes = () => Buffer.concat(chunks);
  return Object.assign(stream, properties, { bytes, text: () => bytes().toString() });
}

export function report(events, { stream = sink(), quiet = false, logBase } = {}) {
  const listener = createReporter({ stream, quiet, logBase });
  for (const event of events) listener(event);
  return stream;
}

export function check(name, status, rest) {
  const command = `run-${name}`;
  return { name, step: name, command, status, reason: "", exitCode: 0, durationMs: 0, ...rest };
}

export function baseReport(rest) {
  const lists = { changes: [], checks: [], missing: [], warnings: [], contention: [] };
  return { schema: 1, exitCode: 0, reason: "all is well", base: null, ...lists, ...rest };
}

export function started(name, rest) {
  const command = `run-${name}`;
  return { kind: "started", name, step: name, command, role: "run", attempt: 1, ...rest };
}

export const output = (name, text) => ({ kind: "output", name, chunk: Buffer.from(text) });
export const ended = (name) => ({ kind: "ended", name });

export function finished(rest) {
  const verdict = { outcome: "passed", partial: false, fixed: [], durationMs: 1500, ...rest };
  return { kind: "finished", verdict: baseReport(verdict) };
}
