import { on } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempDir } from "./repo.js";

// It tells its pid, then runs each line that it is sent. It ends with the test.
const PROGRAM = `
const socket = require("node:net").connect(process.argv[2]);
socket.write(JSON.stringify({ pid: process.pid, cwd: process.cwd() }));
require("node:readline").createInterface({ input: socket }).on("line", (line) => eval(line));
socket.on("close", () => process.exit(99));
`;

/** A real command that announces each start, and then does what the test tells it. */
export async function puppet() {
  const dir = tempDir();
  const [program, address] = [join(dir, "puppet.cjs"), join(dir, "socket")];
  writeFileSync(program, PROGRAM);
  const server = createServer();
  const connections = on(server, "connection");
  const open = new Set();
  server.on("connection", (socket) => open.add(socket.on("error", () => {})));
  await new Promise((resolve) => server.listen(address, resolve));
  onTestFinished(() => {
    for (const socket of open) socket.destroy();
    server.close();
  });
  return {
    command: `node ${program} ${address}`,
    /** Resolves at the next start to `{ pid, cwd, exit(code), tell(code), gone }`. */
    async next() {
      const [socket] = (await connections.next()).value;
      const hello = await new Promise((resolve) => socket.once("data", resolve));
      const tell = (code) => void socket.write(`${code}\n`);
      const gone = new Promise((resolve) => socket.on("close", resolve));
      return { ...JSON.parse(hello), tell, gone, exit: (code) => tell(`process.exit(${code})`) };
    },
  };
}
