// The kinds of fault. `commit` makes the edit that is pushed, and `hide` what only the working tree has.
import { remove } from "../rig/place.js";

function replace(repo, file, from, to) {
  const text = repo.read(file);
  if (!text.includes(from)) throw new Error(`${repo.path(file)} does not hold ${from}`);
  repo.write(file, text.replace(from, to));
}

const spoil = (repo, { file, from, to }) => replace(repo, file, from, to);

/** `at` names the entry of a project's `faults` that says where. */
export const KINDS = [
  { title: "A plain break", at: "plain", commit: spoil },
  { title: "A break in a file that others import", at: "shared", commit: spoil },
  { title: "A wrong data file that a test reads", at: "data", commit: spoil },
  {
    title: "A deleted file",
    at: "deleted",
    commit: (repo, { file }) => remove(repo.path(file)),
  },
  {
    title: "A break whose fix is not committed",
    at: "plain",
    // The comment keeps this content apart from the plain break, which the gate would remember.
    commit(repo, place) {
      spoil(repo, place);
      repo.edit(place.file, "// To be mended.\n");
    },
    hide: (repo, { file }) => repo.write(file, repo.git("show", `HEAD~:${file}`)),
  },
  {
    title: "An import of an ignored source file",
    at: "ignored",
    commit: (repo, { file, line }) => repo.edit(file, `${line}\n`),
    hide: (repo, { hidden, text = "// Nothing to set up yet.\n" }) => repo.write(hidden, text),
  },
];
