import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { isolated } from "./isolate.js";
import { Repo, tempDir } from "./repo.js";

const shell = (line, env) => execaSync(line, { shell: true, env, extendEnv: false }).stdout;

test("the workers have the isolated environment", () => {
  expect(homedir()).toBe(join(tmpdir(), "home"));
  expect(process.env).not.toHaveProperty("npm_config_prefix");
});

test("npm keeps its registry and cache, but no place to install to", () => {
  const [theirs, scratch] = [tempDir(), tempDir()];
  new Repo(theirs).write({ npmrc: `prefix=${theirs}\ncafile=${theirs}/ca.pem\n` });
  const caller = {
    PATH: process.env.PATH,
    npm_config_prefix: theirs,
    npm_config_global: "true",
    npm_config_userconfig: join(theirs, "npmrc"),
    npm_config_cache: join(theirs, "cache"),
    npm_config_registry: "http://registry.invalid/",
  };
  const got = shell(
    "npm config get prefix global cache registry cafile",
    isolated(caller, scratch),
  );
  expect(got.split("\n")).toEqual([
    `prefix=${scratch}/home/npm`,
    "global=false",
    `cache=${theirs}/cache`,
    "registry=http://registry.invalid/",
    `cafile=${theirs}/ca.pem`,
  ]);
});

test("a gate on the PATH is hidden, and the programs beside it are not", () => {
  const program = "#!/bin/sh\necho ran\n";
  const { dir } = new Repo(tempDir()).write({ verify: program, "verify-gate": program, program });
  const env = isolated({ ...process.env, PATH: `${dir}:${process.env.PATH}` }, tempDir());
  expect(shell("command -v verify; command -v verify-gate; program", env)).toBe("ran");
});
