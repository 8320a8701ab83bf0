// Libraries that are one function, slow to load, and of no use to the commonest calls. Each gets a
// file of its own, which is read when the function is first used.

const LIBRARIES = ["picomatch", "fast-string-truncated-width"];
const STAND_IN = "\0on-demand:";

export const libraryEntries = Object.fromEntries(LIBRARIES.map((name) => [name, name]));

export const onDemand = {
  name: "on-demand",
  resolveId(source, importer) {
    if (importer?.startsWith(STAND_IN)) return { id: source, external: true };
    const isOurs = importer?.endsWith(".ts");
    return isOurs && LIBRARIES.includes(source) ? STAND_IN + source : null;
  },
  load(id) {
    if (!id.startsWith(STAND_IN)) return null;
    return `let library;
      const load = () => (library ??= require("./${id.slice(STAND_IN.length)}.cjs"));
      export default new Proxy(load, {
        apply: (_, self, args) => load().apply(self, args),
        get: (_, key) => load()[key],
      });`;
  },
};
