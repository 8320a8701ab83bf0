// A hook with no logic of its own: Node asks git what the gate asks for a push, and only hashes the
// answers. It shows how much of the gate's time is the start of husky, Node and git.
if (process.argv[2] === "git") {
  const { execFileSync } = require("node:child_process");
  const questions = [
    ["rev-parse", "--show-toplevel"],
    ["cat-file", "blob", "HEAD:verify.config.json"],
    ["for-each-ref", "refs/remotes/*/main"],
    ["merge-base", "origin/main", "HEAD"],
    ["ls-files", "--", ".verify"],
    ["diff-tree", "-r", "origin/main", "HEAD"],
  ];
  const hash = require("node:crypto").createHash("sha256");
  for (const args of questions) hash.update(execFileSync("git", args));
}
