// Bundles the package, so that a command loads a few files instead of a few hundred.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import { build } from "rolldown";
import { chunkNamer } from "./chunks.js";

const { version, dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const LOCAL_MODULE = /"(\.[^"]+)\.js"/g;

const NAMES = { function: true, class: true };

const COMMON = {
  platform: "node",
  // The CommonJS build of jsonc-parser hides its imports from a bundler.
  resolve: { mainFields: ["module", "main"] },
  // On load it fills a table for its formatter, which is left out.
  treeshake: { moduleSideEffects: [{ test: /jsonc-parser/, sideEffects: false }] },
  transform: { target: "node20", define: { PACKAGE_VERSION: JSON.stringify(version) } },
};

/** CommonJS, because Node starts it sooner and loads each file in a fraction of the time. */
async function bundle() {
  const name = chunkNamer((module) => resolve("src", `${module}.ts`));
  const { output } = await build({
    ...COMMON,
    input: {
      index: "src/index.ts",
      cli: "src/cli/main.ts",
      reaper: "src/process/reaper.ts",
    },
    preserveEntrySignatures: "allow-extension",
    // It takes any static import of a module, from whatever command, to undo a dynamic one.
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    // These find files of their own next to their code. What is bundled is a dev dependency.
    external: Object.keys(dependencies),
    output: {
      dir: "dist",
      format: "cjs",
      strict: true,
      entryFileNames: "[name].cjs",
      chunkFileNames: "[hash].cjs",
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ name, debugName: "by call" }],
      },
      // Functions keep their names, for the stack trace of a bug.
      minify: { compress: { keepNames: NAMES }, mangle: { keepNames: NAMES } },
      comments: false,
    },
  });
  return output;
}

/** One file, which other programs load. */
async function bundleProbe(input, file) {
  await build({
    ...COMMON,
    input,
    output: { file, format: "cjs", strict: true, minify: true, comments: false },
  });
}

/** Callers of both kinds share one copy of the code. */
function writeModuleEntry(chunks) {
  const { exports } = chunks.find(({ fileName }) => fileName === "index.cjs");
  writeFileSync("dist/index.js", `export { ${exports.join(", ")} } from "./index.cjs";\n`);
}

function writeLicences(chunks) {
  const inputs = chunks.flatMap(({ moduleIds }) => moduleIds.map((id) => id.replaceAll(sep, "/")));
  const folders = inputs.flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n-----\n\n"));
}

async function writeSchema() {
  const { output } = await build({ ...COMMON, input: "src/config/schema.ts", write: false });
  const { configSchema } = await import(
    `data:text/javascript,${encodeURIComponent(output[0].code)}`
  );
  // JSON Schema cannot say "compiles as a regular expression".
  const schema = toJsonSchema(configSchema, { ignoreActions: ["check"] });
  const whole = { ...schema, title: "verify-gate config", allowTrailingCommas: true };
  writeFileSync("dist/schema.json", `${JSON.stringify(whole, null, 2)}\n`);
}

/** Ships the declarations that the API reaches, once as ES modules and once as CommonJS. */
function writeTypes() {
  const all = "dist/all-types";
  const args = ["--emitDeclarationOnly", "--noCheck", "--outDir", all];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], {
    stdio: "inherit",
  });
  const reached = new Set(["index"]);
  for (const name of reached) {
    const text = readFileSync(`${all}/${name}.d.ts`, "utf8");
    for (const [, path] of text.matchAll(LOCAL_MODULE)) reached.add(join(dirname(name), path));
    mkdirSync(dirname(`dist/types/${name}`), { recursive: true });
    writeFileSync(`dist/types/${name}.d.ts`, text);
    writeFileSync(`dist/types/${name}.d.cts`, text.replace(LOCAL_MODULE, '"$1.cjs"'));
  }
  rmSync(all, { recursive: true });
}

rmSync("dist", { recursive: true, force: true });
const chunks = await bundle();
await bundleProbe("src/probe/node/main.ts", "dist/probe.cjs");
await bundleProbe("src/probe/recorder/main.ts", "dist/recorder.cjs");
cpSync("src/probe/python", "dist/python", { recursive: true });
writeModuleEntry(chunks);
writeLicences(chunks);
await writeSchema();
writeTypes();
