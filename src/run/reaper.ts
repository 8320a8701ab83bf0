// The program that the watchdog starts when the gate has died without ending its commands.
import { Family } from "./family.js";

const { REAP_MARK: mark, REAP_SPARE: spare = "[]" } = process.env;
const groups = process.argv.slice(2).map(Number);

if (mark) await new Family({ groups, mark, spare: JSON.parse(spare) as string[] }).end();
