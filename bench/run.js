// Measures the packed package beside its peers: npm run bench -- --help
import { readOptions } from "./options.js";
import { installPeers, packGate } from "./rig/install.js";
import { describeMachine } from "./rig/machine.js";
import { openPlace } from "./rig/place.js";

const WITHOUT_PEERS = ["observing", "misses", "turns"];

const secondsSince = (start) => Math.round((performance.now() - start) / 1000);

const options = readOptions(process.argv.slice(2));
const place = openPlace(options.dir);
packGate(place);
if (options.parts.some((part) => !WITHOUT_PEERS.includes(part))) installPeers(place);

console.log(describeMachine());
for (const part of options.parts) {
  const { measure } = await import(`./${part}/index.js`);
  const start = performance.now();
  // A long part gives its tables one by one.
  const tables = await measure(place, options);
  for await (const text of typeof tables === "string" ? [tables] : tables) console.log(`\n${text}`);
  console.error(`The ${part} took ${secondsSince(start)} s.`);
}
console.error(`Done in ${secondsSince(0)} s.`);
