import { locateConfig, type Settings, settingsOf } from "../config/project.js";
import type { ExamplesConfig } from "../config/schema.js";
import { findRepository } from "../git/repository.js";
import { Store } from "../store/store.js";

/** Where examples are found, run and recorded: the config's folder, or without one the root. */
export interface Site extends Settings {
  rules: ExamplesConfig;
  store: Store;
}

export interface Whereabouts {
  cwd?: string | undefined;
  config?: string | undefined;
}

/** It only reads, and needs neither a config nor any check. */
export async function openSite({ cwd, config }: Whereabouts): Promise<Site> {
  const repo = await findRepository(cwd ?? process.cwd());
  const settings = settingsOf(repo, await locateConfig(repo, { config }));
  return { ...settings, rules: settings.config.examples ?? {}, store: new Store(settings.dir) };
}
