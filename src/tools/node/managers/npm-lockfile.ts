import { posix } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { upwards } from "../../../system/paths.js";
import { recordOf, textsOf } from "../../../util/json.js";
import { valueUnder } from "../../../util/toml.js";
import type { Manifest } from "../package.js";
import { firstDifference, type InstallProof, rangesOf, type VersionFinder } from "./lockfile.js";

function packagesIn(text: string): Map<string, Manifest> {
  const entries = Object.entries(recordOf(recordOf(JSON.parse(text)).packages));
  return new Map(entries.map(([place, entry]) => [place, recordOf(entry)]));
}

function agree(manifest: Manifest, entry: Manifest): boolean {
  const peersOf = (it: Manifest): Map<string, string> => textsOf(it.peerDependencies);
  return [rangesOf, peersOf].every((read) => !firstDifference(read(manifest), read(entry)));
}

/** A lockfile made with `--legacy-peer-deps` or `--force` has such a peer, and `npm ci` may refuse it. */
function hasUnmetPeer(packages: Map<string, Manifest>): boolean {
  return [...packages].some(([place, { peerDependencies, peerDependenciesMeta }]) =>
    [...textsOf(peerDependencies)].some(([name, range]) => {
      const homes = upwards(place).map((folder) => posix.join(folder, "node_modules", name));
      const peer = homes.map((home) => packages.get(home)).find(Boolean);
      if (!peer) return !valueUnder(peerDependenciesMeta, name, "optional");
      return !peer.link && range !== "*" && !satisfies(`${peer.version}`, range);
    }),
  );
}

export function versions(text: string, member: string): VersionFinder {
  const lock: unknown = JSON.parse(text);
  return (name) => {
    const places = upwards(member).map((folder) => posix.join(folder, "node_modules", name));
    const entry = places.map((place) => valueUnder(lock, "packages", place)).find(Boolean);
    return valueUnder(entry ?? valueUnder(lock, "dependencies", name), "version");
  };
}

/** A link or a git commit may have no integrity, and is known by where it leads. */
function identity(entry?: Manifest): unknown {
  if (!entry || entry.link) return entry?.resolved;
  const commit = /^git.*#(\w+)$/.exec(`${entry.resolved}`)?.[1];
  return `${entry.version} ${commit ?? entry.integrity}`;
}

export const proof: InstallProof = {
  installed: (record) => [...packagesIn(record)].map(([at, it]) => `${at} ${identity(it)}`).sort(),
  outOfStep(lock, manifests) {
    const packages = packagesIn(lock);
    for (const [folder, manifest] of manifests) {
      const entry = packages.get(folder);
      if (!entry || !agree(manifest, entry)) return folder;
      if (folder && (entry.version ?? manifest.version) !== manifest.version) return folder;
    }
    return hasUnmetPeer(packages) ? "" : undefined;
  },
  strayPackage(lock, record) {
    const [locked, installed] = [packagesIn(lock), packagesIn(record)];
    const place = [...locked.keys(), ...installed.keys()].find((it) => {
      const [wanted, present] = [locked.get(it), installed.get(it)];
      const mayLack = wanted?.optional || wanted?.devOptional || wanted?.extraneous;
      if (!it.includes("node_modules/") || it.startsWith("../") || (!present && mayLack))
        return false;
      return identity(wanted) !== identity(present);
    });
    return place?.replace(/.*node_modules\//, "");
  },
};
