// What each clone needs and git does not carry: `core.hooksPath` and husky's generated folder.
import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GateError } from "../../errors.js";
import { otherWorktrees, type Repository } from "../../git/repository.js";
import { hooksFolder, localSetting, pathSetting, setLocalSetting } from "../../git/settings.js";
import { someOf } from "../../listing.js";
import { readText } from "../files.js";
import { hasBlock } from "../hook/block.js";
import { isSameFolder, routeObstacle, switchObstacle } from "../hook/firing.js";
import { forwarders, hooksIn } from "../hook/forward.js";
import { installHusky } from "../hook/husky.js";
import { type Action, type Changes, fault, removeIfEmpty, type Wiring } from "../wiring.js";
import { unwiredHook } from "./hook.js";

const HOOKS_PATH = "core.hooksPath";

/** Settings of the clone that say how it was before `init` set `core.hooksPath`. */
const BEFORE = {
  /** Where its hooks were; empty for git's own folder. Unset if `init` changed nothing. */
  hooks: "verify-gate.oldHooks",
  /** Its own `core.hooksPath`, if it had one. */
  setting: "verify-gate.oldHooksPath",
  /** The hooks that husky's folder had, though git did not run them. */
  dormant: "verify-gate.dormantHooks",
};

function oldHooks(
  repo: Repository,
  old: string | undefined,
  root = repo.root,
): Map<string, string> {
  return old === undefined ? new Map() : forwarders(root, old || join(repo.commonDir, "hooks"));
}

function unforwarded(generated: string, scripts: Map<string, string>): string[] {
  return [...scripts.keys()].filter((it) => readText(join(generated, it)) !== scripts.get(it));
}

async function generate(root: string, husky: string, scripts: Map<string, string>): Promise<void> {
  await installHusky(root, husky);
  const generated = join(root, husky, "_");
  for (const [name, script] of scripts) writeFileSync(join(generated, name), script);
  // Husky sets the mode of new files only.
  for (const name of hooksIn(generated)) chmodSync(join(generated, name), 0o755);
}

export async function planClone(repo: Repository, husky: string): Promise<Changes> {
  const { root } = repo;
  const target = `${husky}/_`;
  const generated = join(root, target);
  const hooks = await hooksFolder(root);
  const off = switchObstacle();
  const notes = off ? [`${off.problem}. To gate pushes: ${off.fix}`] : [];
  if (isSameFolder(hooks, join(root, husky))) return { actions: [], notes };

  const actions: Action[] = [];
  const moving = !isSameFolder(hooks, generated);
  let old = await localSetting(root, BEFORE.hooks);
  if (moving) {
    const setting = await pathSetting(root, HOOKS_PATH);
    if (setting && ["worktree", "command"].includes(setting.scope)) {
      const message = `${HOOKS_PATH} is set to ${setting.value} at the ${setting.scope} level, which outranks what husky sets.`;
      throw new GateError(
        "config",
        message,
        `Remove it (git config --show-origin ${HOOKS_PATH}), then run: npx verify init`,
      );
    }
    const before = setting?.value ?? "";
    const dormant = hooksIn(join(root, husky)).join(" ");
    const apply = async (): Promise<void> => {
      await setLocalSetting(root, BEFORE.setting, await localSetting(root, HOOKS_PATH));
      await setLocalSetting(root, BEFORE.dormant, dormant || undefined);
      await setLocalSetting(root, BEFORE.hooks, before);
    };
    actions.push({ target: HOOKS_PATH, verb: "update", summary: `set it to ${target}`, apply });
    old = before;
  }

  const scripts = oldHooks(repo, old);
  if (moving || routeObstacle(root, husky, hooks) || unforwarded(generated, scripts).length > 0) {
    if (readText(join(generated, "pre-push"))?.includes("git lfs")) {
      notes.push(
        `Git LFS had written its hook into ${target}, which husky rewrites. Add this line to ${husky}/pre-push: git lfs pre-push "$@"`,
      );
    }
    const kept = `, and keep running ${someOf([...scripts.keys()])} from ${old || ".git/hooks"}`;
    actions.push({
      target,
      verb: existsSync(generated) ? "update" : "create",
      summary: `install husky${scripts.size > 0 ? kept : ""}`,
      apply: () => generate(root, husky, scripts),
    });
  }
  // The setting is shared, so it would turn the old hooks off in the other worktrees too.
  for (const other of moving ? otherWorktrees(repo) : []) {
    const theirs = oldHooks(repo, old, other);
    if (theirs.size === 0 || !existsSync(join(other, ".git"))) continue;
    const summary = "keep the old hooks running in that worktree";
    const apply = (): Promise<void> => generate(other, husky, theirs);
    actions.push({ target: join(other, target), verb: "create", summary, apply });
  }
  return { actions, notes };
}

export const cloneWiring: Wiring = {
  name: "husky",
  plan: ({ repo, husky }) => planClone(repo, husky),
  undo: async (site) => {
    const { repo, husky } = site;
    const { root } = repo;
    const rest = unwiredHook(site);
    if ((await localSetting(root, BEFORE.hooks)) === undefined || hasBlock(rest ?? "")) {
      return { actions: [] };
    }
    const dormant = (await localSetting(root, BEFORE.dormant))?.split(" ") ?? [];
    const added = hooksIn(join(root, husky)).filter(
      (name) => !dormant.includes(name) && (name !== "pre-push" || rest !== undefined),
    );
    if (added.length > 0) {
      const note = `${HOOKS_PATH} stays, because ${husky} has gained hooks that need it: ${someOf(added)}.`;
      return { actions: [], notes: [note] };
    }
    const target = `${husky}/_`;
    const isOurs = (await localSetting(root, HOOKS_PATH)) === target;
    const before = await localSetting(root, BEFORE.setting);
    const restore = async (): Promise<void> => {
      if (isOurs) await setLocalSetting(root, HOOKS_PATH, before);
      for (const key of Object.values(BEFORE)) await setLocalSetting(root, key);
    };
    const remove = (): void => {
      for (const top of [root, ...otherWorktrees(repo)]) {
        rmSync(join(top, target), { recursive: true, force: true });
        removeIfEmpty(join(top, husky));
      }
    };
    const undone = before === undefined ? "unset it" : `set it back to ${before}`;
    const summary = isOurs ? undone : "leave it, and forget its earlier value";
    return {
      actions: [
        { target: HOOKS_PATH, verb: "update", summary, apply: restore },
        { target, verb: "remove", summary: "husky's generated files", apply: remove },
      ],
    };
  },
  examine: async ({ repo, husky }) => {
    const { root } = repo;
    const route = routeObstacle(root, husky, await hooksFolder(root));
    const findings = [route, switchObstacle()].flatMap((it) =>
      it ? fault(it.problem, it.fix) : [],
    );
    const old = await localSetting(root, BEFORE.hooks);
    const lost = route ? [] : unforwarded(join(root, husky, "_"), oldHooks(repo, old));
    if (lost.length === 0) return findings;
    return [...findings, fault(`git no longer runs ${someOf(lost)} in ${old || ".git/hooks"}`)];
  },
};
