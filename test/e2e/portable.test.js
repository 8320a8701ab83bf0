// What must hold on Linux, macOS and Windows alike. It uses nothing but git, Node and npm.
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { quote } from "../../src/shell/quote.js";
import { configOf, GatedRepo, statuses } from "../rig/gate.js";
import { tempDir } from "../rig/repo.js";

const CHECK =
  'process.exit(require("fs").readFileSync("src/a.js", "utf8").startsWith("ok") ? 0 : 3)';

function project(steps, files = {}) {
  const repo = new GatedRepo(join(tempDir(), "my projé (1)"));
  mkdirSync(repo.dir);
  repo.git("init", "-q", "-b", "main");
  repo.commit({
    "verify.config.json": configOf(steps, { push: { setup: "" } }),
    ".gitignore": "node_modules\n",
    "the check.cjs": CHECK,
    "src/a.js": "ok\n",
    ...files,
  });
  return repo;
}

/** Installs a program of the project's own, so that npm writes this system's shims for it. */
async function install(repo, source) {
  repo.write({
    "tool/package.json": { name: "tool", version: "1.0.0", bin: "tool.js" },
    "tool/tool.js": `#!/usr/bin/env node\n${source}`,
    "package.json": { private: true, dependencies: { tool: "file:tool" } },
  });
  const args = "install --offline --no-audit --no-fund";
  expect(await repo.spawn(`npm ${args}`, [], { shell: true }).done).toMatchObject({ code: 0 });
}

const content = [{ name: "test:unit", run: "node 'the check.cjs'" }];

test("a pass is remembered, and a fault fails", async () => {
  const repo = project(content);
  expect(await repo.json()).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
  expect(await repo.json()).toMatchObject({ code: 0, checks: [{ status: "cached" }] });
  repo.write({ "src/a.js": "broken\n" });
  expect(await repo.json()).toMatchObject({ code: 3, checks: [{ exitCode: 3 }] });
});

test.each(["no-such-program", "npm run missing"])("%s is exit 69", async (run) => {
  const files = { "package.json": { scripts: { missing: "no-such-program" } } };
  expect((await project([{ name: "con", run }], files).json()).code).toBe(69);
});

test("an installed program runs through its shim, and its arguments stay text", async () => {
  const words = ["a b", "it's", '"q"', "a&b", "%PATH%", "$HOME", "a\\b", "é"];
  const run = `tool ${words.map(quote).join(" ")} "$WORD"`;
  const repo = project([
    { name: "shim", run, env: { WORD: "x y" }, requires: { commands: ["tool"] } },
  ]);
  await install(
    repo,
    'require("fs").writeFileSync(process.env.RAN, JSON.stringify(process.argv.slice(2)) + "\\n")',
  );
  expect(statuses(await repo.json())).toEqual({ shim: "passed" });
  expect(JSON.parse(repo.ran())).toEqual([...words, "x y"]);
});

/** A check whose grandchild holds a connection for as long as it lives. */
async function hanging(keys) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const connected = once(server, "connection").then(([socket]) => {
    onTestFinished(() => void socket.destroy());
    socket.on("error", () => {}).resume();
    return { closed: new Promise((resolve) => socket.on("close", resolve)) };
  });
  onTestFinished(() => void server.close());
  const repo = project([{ name: "hang", run: "tool; true", ...keys }], {
    "hold.cjs": `require("net").connect(${server.address().port}, "127.0.0.1").resume()`,
  });
  await install(
    repo,
    'require("child_process").spawn(process.execPath, ["hold.cjs"], { detached: true })',
  );
  return { repo, connected };
}

test("a time limit ends the whole tree", async () => {
  const { repo, connected } = await hanging({ timeout: "8s" });
  const verdict = repo.json();
  const { closed } = await connected;
  expect((await verdict).code).toBe(124);
  await closed;
});

test("the tree does not outlive a gate that is killed", async () => {
  const { repo, connected } = await hanging();
  const gate = repo.start();
  const { closed } = await connected;
  gate.kill("SIGKILL");
  expect((await gate.done).code).not.toBe(0);
  await closed;
});

test("a real push is refused for a broken commit, though the working tree is mended", async () => {
  const repo = project(content);
  const remote = repo.publish();
  expect(await repo.run(["init"])).toMatchObject({ code: 0 });
  const before = remote.git("rev-parse", "main");
  repo.commit({ "src/a.js": "broken\n" });
  repo.write({ "src/a.js": "ok again\n" });
  expect(await repo.push()).toMatchObject({
    code: 1,
    text: expect.stringContaining("exited with 3"),
  });
  expect(remote.git("rev-parse", "main")).toBe(before);
  const mended = repo.commit();
  expect(await repo.push()).toMatchObject({ code: 0 });
  expect(remote.git("rev-parse", "main")).toBe(mended);
});

test("a pass counts for the commit where files have CRLF, no mode and no links", async () => {
  const repo = project(content, { link: "src/a.js" });
  for (const key of ["fileMode", "symlinks"]) repo.git("config", `core.${key}`, "false");
  repo.git("config", "core.autocrlf", "true");
  repo.git("update-index", "--cacheinfo", `120000,${repo.git("rev-parse", "HEAD:link")},link`);
  repo.git("update-index", "--chmod=+x", "src/a.js");
  repo.commit();
  repo.write({ link: "src/b.js", "src/a.js": "ok\r\nok\r\n", "src/b.js": "#!/bin/sh\r\n" });
  expect(await repo.json()).toMatchObject({ code: 0, checks: [{ status: "passed" }] });
  repo.commit();
  expect(await repo.json()).toMatchObject({ code: 0, checks: [{ status: "cached" }] });
});
