import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { namesIn } from "../system/files.js";

const PYTHON = /(^|\/)(__pycache__\/[^/]+\.pyc|[^/]+\.egg-info\/[^/]+)$/;
/** It is empty for a moment when a run beside this one makes the store. */
const STORE_RULE = /(^|\/)\.verify\/\.gitignore$/;
/** What Cargo puts at the top of `target` under a fixed name. */
const CARGO_NAMES = /^(CACHEDIR\.TAG|\.rust\w+\.json|\.future-incompat-report\.json|tmp\/)$/;
/** One of these is in each folder that it makes there: a profile's, a platform's, the docs'. */
const CARGO_MARKS = [".cargo-lock", ".fingerprint", "CACHEDIR.TAG", "crates.js"];
/** A file of a coverage report, by its path from the folder that holds the report. */
export const COVERAGE =
  /^(coverage|htmlcov|\.nyc_output)\/(.*\/)?([^/]+\.(html|css|png|info|lcov|xml)|(coverage-[^/]+|status|[\da-f-]{36})\.json|processinfo\/[^/]+|(prettify|sorter|block-navigation|coverage_html\w*)\.js|\.gitignore)$/;
/** The counts that c8, Vitest, nyc and coverage.py make their reports from. */
const COVERAGE_DATA =
  /(^|\/)(coverage\/\.?tmp\/coverage-[\d-]+\.json|\.nyc_output\/.+\.json|\.coverage(\.[^/]+\.(pid)?\d+\.\w+)?)$/;
/** At the top only, since a test's data may have these names. */
export const LOOSE_REPORT = /^(coverage\.(xml|out|lcov)|lcov\.info|junit\.xml)$/;
/** A project may have a folder of its own with such a name, but not with one of these in it. */
const COVERAGE_MARKS =
  /^(lcov\.info|coverage-final\.json|block-navigation\.js|coverage_html\w*\.js)$/;

function coverageMatcher(root: string): (path: string) => boolean {
  const known = new Map<string, boolean>();
  return (path) => {
    if (COVERAGE_DATA.test(path) || LOOSE_REPORT.test(path)) return true;
    const [, above = "", report] = /^(.*?\/)??((?:coverage|htmlcov)\/.*)/s.exec(path) ?? [];
    if (!report || !COVERAGE.test(report)) return false;
    const folder = join(root, above, report.replace(/\/.*/s, ""));
    const isReport = known.get(folder) ?? namesIn(folder).some((it) => COVERAGE_MARKS.test(it));
    known.set(folder, isReport);
    return isReport;
  };
}

/** Tells whether a folder is, or lies in, one that CMake builds in, apart from the sources. */
function cmakeBuildMatcher(root: string): (folder: string) => boolean {
  const known = new Map([[".", false]]);
  return function isBuild(folder): boolean {
    const has = (name: string): boolean => existsSync(join(root, folder, name));
    const answer =
      known.get(folder) ??
      (isBuild(posix.dirname(folder)) || (has("CMakeFiles") && !has("CMakeLists.txt")));
    known.set(folder, answer);
    return answer;
  };
}

/**
 * Tells the untracked files that Python, Cargo, CMake and coverage tools write. Where no .gitignore names
 * them they would pass for content, and every run would change it.
 */
export function artefactMatcher(root: string): (path: string) => boolean {
  const known = new Map<string, boolean>();
  const isCmakeBuild = cmakeBuildMatcher(root);
  const isCoverage = coverageMatcher(root);
  return (path) => {
    if (PYTHON.test(path) || STORE_RULE.test(path) || isCoverage(path)) return true;
    if (isCmakeBuild(posix.dirname(path))) return true;
    const [top, crate = "", entry = ""] = /^(.*?\/)??target\/([^/]+\/?)/.exec(path) ?? [];
    if (!top) return false;
    const has = (name: string): boolean => existsSync(join(root, crate, name));
    // People keep files of their own in `target` too, so each entry is judged by itself.
    const isCargos =
      known.get(top) ??
      (has("Cargo.toml") &&
        ["CACHEDIR.TAG", ".rustc_info.json"].some((it) => has(`target/${it}`)) &&
        (CARGO_NAMES.test(entry) || CARGO_MARKS.some((it) => has(`target/${entry}/${it}`))));
    known.set(top, isCargos);
    return isCargos;
  };
}
