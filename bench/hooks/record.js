// Stands in for a pre-push hook, and writes down how git called it.
import { writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

// That variable holds the setting which put this hook in the real one's place.
const { GIT_CONFIG_PARAMETERS: _, BENCH_RECORD, BENCH_RECORDER: __, ...env } = process.env;
const call = { args: process.argv.slice(2), input: await text(process.stdin), env };
writeFileSync(BENCH_RECORD, JSON.stringify(call));
