import { expect, test } from "vitest";
import { startProblem } from "../../src/setup/startable.js";
import { Repo, tempDir } from "../rig/repo.js";

test.each([
  ["no-such-tool .", "no-such-tool was not found"],
  ["true && env A=1 no-such-tool", "no-such-tool was not found"],
  ["npm test", "no-such-tool was not found"],
  ["npm run absent", 'there is no "absent" script'],
  ["./plain.sh", "./plain.sh is not executable"],
  ["npm run absent --if-present", undefined],
  ["npm run loop", undefined],
  ["cd sub && local-tool", undefined],
  ["no-such-tool || true", undefined],
  [". ./venv/activate && no-such-tool", undefined],
  ["node build.js && ./out/test", undefined],
  ['"$TOOL" .', undefined],
])("%s: %s", (line, problem) => {
  const { dir } = new Repo(tempDir()).write({
    "package.json": { scripts: { test: "no-such-tool", loop: "npm run loop" } },
    "plain.sh": "true\n",
    "sub/node_modules/.bin/local-tool": "#!/bin/sh\n",
  });
  expect(startProblem(line, { root: dir, cwd: dir, env: process.env, afterBuild: false })).toBe(
    problem,
  );
});
