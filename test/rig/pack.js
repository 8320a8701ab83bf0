// Packs the package and installs it outside the checkout, once for all end-to-end tests.

import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { online } from "./isolate.js";

export default function setup({ provide }) {
  const home = realpathSync.native(mkdtempSync(join(tmpdir(), "verify-pack-")));
  const env = { ...online(), HUSKY: "0" };
  const npm = (cwd, ...args) => execaSync("npm", args, { cwd, env });
  npm(process.cwd(), "pack", "--pack-destination", home);
  const tarball = join(home, readdirSync(home)[0]);
  writeFileSync(join(home, "package.json"), '{ "private": true }');
  npm(home, "install", "--prefer-offline", "--no-audit", "--no-fund", tarball);
  provide("installed", { home, tarball });
  return () => rmSync(home, { recursive: true, force: true });
}
