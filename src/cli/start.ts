// What bin/verify.js runs. It loads the built command line by way of the kept bytecode.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { Bytecode } from "./bytecode.js";

const args = process.argv.slice(2);

if (!process.env.NODE_DISABLE_COMPILE_CACHE) {
  const bytecode = new Bytecode(args[1] === "agent" ? "agent" : "gate");
  const usual = require.extensions[".js"];
  require.extensions[".cjs"] = (chunk, file) => {
    const source = dirname(file) === __dirname ? readFileSync(file, "utf8") : undefined;
    // A script of V8's has no `import()`.
    if (source === undefined || source.includes("import(")) return usual(chunk, file);
    const wrapped = `(function (module, exports, require, __filename, __dirname) {${source}\n})`;
    const run = bytecode.compile(wrapped, file).runInThisContext();
    run(chunk, chunk.exports, (name: string) => chunk.require(name), file, __dirname);
  };
  // Other commands write nothing, or run too little of the code to be worth keeping.
  if (args.length === 0 || args[0] === "hook")
    process.on("exit", (status) => status === 0 && bytecode.save());
}

(require("./cli.cjs") as typeof import("./main.js")).main(args);
