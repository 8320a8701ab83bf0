import { expect, onTestFinished, test, vi } from "vitest";
import { needProgram } from "./needs.js";

function skipsOf(needAll, program, args) {
  vi.stubEnv("TESTS_NEED_ALL", needAll);
  onTestFinished(() => void vi.unstubAllEnvs());
  const reasons = [];
  needProgram({ skip: (reason) => reasons.push(reason) }, program, args);
  return reasons;
}

test("a missing or refusing program skips a test, and says why", () => {
  expect(skipsOf("", "git")).toEqual([]);
  expect(skipsOf("", "no-such-program")).toEqual([
    expect.stringMatching(/no-such-program.*ENOENT/),
  ]);
  expect(skipsOf("", "git", ["--bogus"])).toEqual([expect.stringContaining("unknown option")]);
});

test("under CI's script it fails the test instead", () => {
  expect(skipsOf("1", "git")).toEqual([]);
  expect(() => skipsOf("1", "no-such-program")).toThrow("forbids a skip");
});
