import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { isolated } from "./isolate.js";
import { Repo, tempDir } from "./repo.js";

const shell = (line, env, cwd) =>
  execaSync(line, { shell: true, cwd, env, extendEnv: false }).stdout;

test("the workers have the isolated environment", () => {
  expect(homedir()).toBe(join(tmpdir(), "home"));
  expect(process.env).not.toHaveProperty("npm_config_prefix");
});

/** A registry on loopback whose only package is a packed folder. Resolves to its URL. */
async function registryWith(manifest) {
  const { dir } = new Repo(tempDir()).write({ "package.json": manifest, "cli.js": "" });
  const tarball = readFileSync(join(dir, shell("npm pack --silent", process.env, dir)));
  const server = createServer(({ url, headers }, response) => {
    if (url.endsWith(".tgz")) return response.end(tarball);
    const dist = { tarball: `http://${headers.host}/it.tgz` };
    response.end(JSON.stringify({ versions: { [manifest.version]: { ...manifest, dist } } }));
  });
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

test.for(["environment", "user npmrc", "global npmrc"])(
  "a global install uses the registry of the %s, and leaves the caller's folders alone",
  async (place) => {
    const registry = await registryWith({ name: "it", version: "1.0.0", bin: "cli.js" });
    const settingIn = (it) => (it === place ? `registry=${registry}\n` : "");
    const { dir } = new Repo(tempDir()).write({
      ".npmrc": settingIn("user npmrc"),
      "prefix/etc/npmrc": settingIn("global npmrc"),
    });
    const before = readdirSync(dir, { recursive: true });
    const caller = {
      PATH: process.env.PATH,
      HOME: dir,
      npm_config_prefix: join(dir, "prefix"),
      npm_config_cache: join(dir, "cache"),
      ...(place === "environment" && { npm_config_registry: registry }),
    };
    const scratch = tempDir();
    const env = isolated(caller, scratch);
    // Checked first, so that a lost setting sends no request to the default registry.
    expect(shell("npm config get registry", env, scratch)).toBe(registry);
    await execa("npm", ["install", "--global", "it"], { cwd: scratch, env, extendEnv: false });
    expect(readdirSync(join(scratch, "home/npm/bin"))).toEqual(["it"]);
    expect(readdirSync(dir, { recursive: true })).toEqual(before);
  },
);

test("a gate on the PATH is hidden, and the programs beside it are not", () => {
  const program = "#!/bin/sh\necho ran\n";
  const { dir } = new Repo(tempDir()).write({ verify: program, "verify-gate": program, program });
  const env = isolated({ ...process.env, PATH: `${dir}:${process.env.PATH}` }, tempDir());
  expect(shell("command -v verify; command -v verify-gate; program", env)).toBe("ran");
});
