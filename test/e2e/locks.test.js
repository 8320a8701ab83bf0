import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatedRepo, noted } from "../rig/gate.js";
import { needNamespaces, UNSHARE } from "../rig/machine.js";
import { needProgram } from "../rig/needs.js";

const ALL = "verify plan && verify && verify status";

function dirtyRepo() {
  const repo = gatedRepo([noted("test")], { config: { busy: { maxWait: "100ms" } } });
  repo.publish();
  return repo.write({ "src/a.js": "edited\n", "src/new.js": "new\n" });
}

test("verify, plan and status take no lock of any kind", async (context) => {
  needProgram(context, "strace", ["-o", "/dev/null", "true"]);
  const repo = dirtyRepo();
  const trace = join(repo.outside, "trace");
  const args = ["-f", "-qq", "-s", "999", "-e", "trace=%file,flock,fcntl", "-o", trace];
  const { code } = await repo.spawn("strace", [...args, "sh", "-c", ALL]).done;
  expect([code, repo.ran()]).toEqual([0, ["test"]]);
  const calls = readFileSync(trace, "utf8").split("\n");
  const creations = calls.filter((it) => /O_CREAT|^\d+ +(mkdir|mknod|(sym)?link|rename)/.test(it));
  expect(creations.join()).toContain(".verify/");
  expect(creations.filter((it) => /(?<!O_NONB)lock|mutex|\.pid\b|\/\.git\//i.test(it))).toEqual([]);
  expect(calls.filter((it) => /flock\(|F_(OFD_)?SETLK/.test(it))).toEqual([]);
});

test("the gate works while another process holds index.lock", async () => {
  const repo = dirtyRepo().write({ ".git/index.lock": "theirs" });
  const { code } = await repo.spawn("sh", ["-c", ALL]).done;
  expect([code, repo.ran(), repo.read(".git/index.lock")]).toEqual([0, ["test"], "theirs"]);
});

test("the gate works with .git read-only", async (context) => {
  needNamespaces(context);
  const repo = dirtyRepo();
  const script = `mount --bind -o ro .git .git && ! touch .git/probe && ${ALL}`;
  const { code } = await repo.spawn("unshare", [...UNSHARE, "sh", "-c", script]).done;
  expect([code, repo.ran()]).toEqual([0, ["test"]]);
});
