// What the last private checkout installed for each project that has no lockfile in git, as digests.
import { Store } from "../store/store.js";
import { digest } from "../util/digest.js";

const FOLDER = "resolved";

export function keepResolution(root: string, top: string, resolution: string): void {
  new Store(root).write(`${FOLDER}/${digest(top).slice(0, 16)}`, resolution);
}

export function keptResolutions(root: string): string[] {
  const store = new Store(root);
  return store.list(FOLDER).map((name) => `${store.read(`${FOLDER}/${name}`)}`);
}
