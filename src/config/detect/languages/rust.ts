import { posix } from "node:path";
import type { Files } from "../../../git/files.js";
import { globMatcher } from "../../../glob.js";
import { parseToml, stringsIn, valueAt } from "../../toml.js";
import { pathFrom, upwards } from "../node/project.js";
import type { Language } from "./model.js";

/** Whether a workspace above takes the crate in, and so checks it. */
async function isMember(files: Files): Promise<boolean> {
  for (const folder of upwards(files.folder).slice(1)) {
    const path = pathFrom(files.folder, posix.join(folder, "Cargo.toml"));
    const { workspace } = parseToml(await files.read(path));
    if (!workspace) continue;
    const has = (key: string): boolean =>
      globMatcher(stringsIn(valueAt(workspace, key)))(pathFrom(folder, files.folder));
    return has("members") || !has("exclude");
  }
  return false;
}

export const rust: Language = {
  programs: /^(cargo(-\w+)?|rustfmt|rustc|cross)$/,
  sources: ["*.rs", "*Cargo.toml"],
  compiled: true,
  inputs: (step) => ({
    commands: ["rustc -V"],
    ...(step !== "format" && {
      env: [
        "RUSTFLAGS",
        "RUSTDOCFLAGS",
        "CARGO_*_RUSTFLAGS",
        "CARGO_BUILD_TARGET",
        "CARGO_PROFILE_*",
      ],
    }),
  }),
  async find(files) {
    const text = await files.read("Cargo.toml");
    if (text === undefined) return undefined;
    const { workspace } = parseToml(text);
    if (!workspace && (await isMember(files))) return undefined;
    // Only a lockfile that git would commit must stay as it is.
    const locked = (await files.list()).includes("Cargo.lock") ? " --locked" : "";
    const flags = `${workspace ? " --workspace" : ""}${locked}`;
    const fmt = workspace ? "cargo fmt --all" : "cargo fmt";
    return {
      offers: [
        { step: "format", name: "cargo-fmt", run: `${fmt} --check`, fix: fmt },
        { step: "lint", name: "clippy", run: `cargo clippy${flags} --all-targets -- -D warnings` },
        { step: "test", name: "cargo-test", run: `cargo test${flags}` },
      ],
    };
  },
};
