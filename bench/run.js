// Measures the packed package beside its peers: npm run bench -- --help
import { readOptions } from "./options.js";
import { installPeers, packGate } from "./rig/install.js";
import { describeMachine } from "./rig/machine.js";
import { openPlace } from "./rig/place.js";

const options = readOptions(process.argv.slice(2));
const place = openPlace(options.dir);
packGate(place);
installPeers(place);

console.log(describeMachine(place));
for (const part of options.parts) {
  const { measure } = await import(`./${part}/index.js`);
  console.log(`\n${await measure(place, options)}`);
}
console.error(`Done in ${Math.round(performance.now() / 1000)} s.`);
