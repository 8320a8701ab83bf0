// Bundles the package, so that a command loads a few files instead of a few hundred.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import { build } from "esbuild";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const LOCAL_MODULE = /"(\.[^"]+)\.js"/g;

async function bundle() {
  const { metafile } = await build({
    entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts", reaper: "src/run/reaper.ts" },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // The CommonJS build of jsonc-parser hides its imports from a bundler.
    mainFields: ["module", "main"],
    // Both find files of their own next to their code.
    external: ["husky", "ps-list"],
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module";\nconst require = __createRequire(import.meta.url);',
    },
    define: { PACKAGE_VERSION: JSON.stringify(version) },
    legalComments: "none",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeLicences(inputs) {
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
  const { outputFiles } = await build({
    entryPoints: ["src/config/schema.ts"],
    bundle: true,
    format: "esm",
    write: false,
  });
  const { configSchema } = await import(
    `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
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
writeLicences(await bundle());
// Every supported Node can require() an ES module, so both kinds of caller share one copy.
writeFileSync("dist/index.cjs", 'module.exports = require("./index.js");\n');
await writeSchema();
writeTypes();
