// Draws docs/run.svg from what the built gate prints in a small project:
//   npm run build && node scripts/picture.js
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execaSync } from "execa";

const FILES = {
  ".gitignore": "node_modules\n",
  "README.md": "# Cart\n",
  "package.json": JSON.stringify({
    type: "module",
    scripts: {
      "format:check": "biome format src",
      lint: "biome lint src",
      typecheck: "tsc --noEmit",
      test: "node --test",
    },
    verify: { busy: { action: "run" } },
  }),
  "tsconfig.json": '{ "compilerOptions": { "checkJs": true, "types": [] }, "include": ["src"] }',
  "src/cart.js": "export const total = (price = 0, count = 1) => price * count;\n",
  "test/cart.test.js": `import assert from "node:assert";
import { total } from "../src/cart.js";
assert.equal(total(2, 3), 6);\n`,
};
const SET_UP = `git init -q --bare ../cart.git && git init -q -b main
git config user.name demo && git config user.email demo@example.com
git remote add origin ../cart.git && verify init && git add -A && git commit -qm "Start"
git push -qu --no-verify origin main`;
/** Each is an edit that is not shown, and the command that is. */
const SCENES = [
  ["echo 'export const TAX = 0.2;' >> src/cart.js", "npx verify"],
  ["", 'git commit -qam "Add tax" && git push -q'],
  ["echo 'Adds prices.' >> README.md", 'git commit -qam "Reword the README" && git push -q'],
];

const COLOURS = { 2: "#9198a1", 31: "#ff7b72", 32: "#56d364", 33: "#e3b341", 36: "#76e3ea" };
const [COLUMN, ROW, MARGIN] = [7.83, 17, 16];

function record(dir) {
  const tools = resolve("node_modules/.bin");
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  const bin = join(dir, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(resolve("."), join(bin, "../verify-gate"));
  symlinkSync(resolve("bin/verify.js"), join(bin, "verify"));
  const env = {
    HOME: dirname(dir),
    PATH: [bin, tools, process.env.PATH].join(delimiter),
    FORCE_COLOR: "1",
    npm_config_loglevel: "silent",
    NODE_OPTIONS: "--test-reporter=dot",
  };
  const sh = (script) =>
    execaSync("sh", ["-ec", `exec 2>&1\n${script}`], { cwd: dir, env, extendEnv: false }).stdout;
  sh(SET_UP);
  const scenes = SCENES.map(([edit, command]) => {
    sh(edit);
    return `\x1b[36m$\x1b[39m \x1b[1m${command}\x1b[22m\n${sh(command)}`;
  });
  return scenes.join("\n\n").split("\n");
}

function spans(line) {
  let style = "";
  return line.split("\x1b[").map((part, index) => {
    const [, code, text] = index === 0 ? ["", "0", part] : /^([\d;]*)m(.*)/.exec(part);
    if (code === "1") style = ' font-weight="bold"';
    else style = COLOURS[code] ? ` fill="${COLOURS[code]}"` : "";
    const safe = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return safe && style ? `<tspan${style}>${safe}</tspan>` : safe;
  });
}

function draw(lines) {
  const columns = Math.max(...lines.map((line) => stripVTControlCharacters(line).length));
  const width = Math.ceil(columns * COLUMN) + 2 * MARGIN;
  const height = lines.length * ROW + 2 * MARGIN;
  const rows = lines.map((line, row) => {
    const y = MARGIN + row * ROW + 13;
    return (
      line && `<text x="${MARGIN}" y="${y}" xml:space="preserve">${spans(line).join("")}</text>\n`
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>A run of verify-gate, and two pushes that need no further check</title>
<rect width="100%" height="100%" rx="8" fill="#151b23"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13" fill="#e6edf3">
${rows.join("")}</g>
</svg>
`;
}

const scratch = mkdtempSync(join(tmpdir(), "verify-picture-"));
try {
  writeFileSync("docs/run.svg", draw(record(join(scratch, "cart"))));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
