// A program, started inside a network namespace: it serves a scripted model on loopback, runs one
// turn of a real client against it, and prints what happened as JSON. Its orders come on stdin.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";

if (Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("A real client is started only where loopback is the whole network.");
}

const { name, program, script } = await json(process.stdin);
const client = { codex, gemini }[name];
const heard = [];

const textOf = (value) =>
  typeof value === "string"
    ? value
    : Object.values(value ?? {})
        .map(textOf)
        .join("\n");

const server = createServer(async (request, response) => {
  if (!client.endpoint.test(request.url)) return response.writeHead(404).end();
  const at = heard.push(textOf(client.news(await json(request)))) - 1;
  // Status 400 is not retried, so a client that asks for more than the script has ends at once.
  if (at >= script.length) return response.writeHead(400).end("The script is over.");
  const [[kind, value]] = Object.entries(script[at]);
  const events = client.events(kind, value, `step_${at}`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
});
await once(server.listen(0, "127.0.0.1"), "listening");

const launch = client.launch(`http://127.0.0.1:${server.address().port}`, process.cwd(), "Go on.");
for (const [file, content] of Object.entries(launch.files)) {
  const path = join(process.env.HOME, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
const { exitCode: code, all: text } = await execa(program, launch.args, {
  env: launch.env,
  stdin: "ignore",
  all: true,
  reject: false,
  // Below the test's own limit, so that a client that hangs still shows what it printed.
  timeout: 100_000,
});
server.close().closeAllConnections();
console.log(JSON.stringify({ code, text, heard }));
