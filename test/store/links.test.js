import { mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { SessionFile } from "../../src/agent/turn.ts";
import { prune } from "../../src/store/prune.ts";
import { Store } from "../../src/store/store.ts";
import { Transcript } from "../../src/store/transcript.ts";
import { Repo, tempDir } from "../rig/repo.js";

/** A store in which `link` leads to `target` among the user's files. */
function linked(link, target, files) {
  const [home, user] = [new Repo(tempDir()), new Repo(tempDir())];
  user.write(Object.fromEntries(files.map((file) => [file, "mine"])));
  mkdirSync(home.path(link, ".."), { recursive: true });
  symlinkSync(user.path(target), home.path(link));
  return { store: new Store(home.dir), user };
}

test.for([
  [".verify", "."],
  [".verify/a", "a"],
  [".verify/a/b", "a/b"],
])("nothing behind %s is seen or changed when it is a link", ([link, target]) => {
  const { store, user } = linked(link, target, ["a/b/file"]);
  expect([store.list("a/b"), store.read("a/b/file")]).toEqual([[], undefined]);
  expect({
    writable: store.isWritable("a/b/new"),
    made: store.makeFolder("a/b/new"),
    written: store.write("a/b/file", "ours"),
    appended: store.append("a/b/file", "ours"),
    removed: store.remove("a/b/file"),
  }).toEqual({ writable: false, made: false, written: false, appended: false, removed: false });
  expect(readdirSync(user.path("a/b"))).toEqual(["file"]);
  expect(readFileSync(user.path("a/b/file"), "utf8")).toBe("mine");
});

test.for(["runs", "receipts"])("pruning spares the files behind a linked %s", (folder) => {
  const files = Array.from({ length: 510 }, (_, at) => `${at}.txt`);
  const { store, user } = linked(`.verify/${folder}`, ".", files);
  prune(store, "z");
  expect(readdirSync(user.dir)).toHaveLength(files.length);
});

test("forgetting old sessions spares the files behind a linked store", () => {
  const { store, user } = linked(".verify", ".", ["turns/old"]);
  utimesSync(user.path("turns/old"), 0, 0);
  new SessionFile(store.home, "session").forgetOldSessions();
  expect(readdirSync(user.path("turns"))).toEqual(["old"]);
});

test.for([".gitignore", "runs/1/transcript", "runs/1/lint.log"])(
  "a run does not add to the file that %s links to",
  (file) => {
    const { store, user } = linked(`.verify/${file}`, "file", ["file"]);
    const transcript = new Transcript("1");
    transcript.keepIn(store);
    transcript.record({ kind: "planned" });
    const log = transcript.openLog("lint");
    log.write(Buffer.from("output"));
    log.close();
    expect(store.read(".gitignore").toString()).toBe("*\n");
    expect(readFileSync(user.path("file"), "utf8")).toBe("mine");
  },
);
