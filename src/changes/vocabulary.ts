/**
 * The words by which a path passes for a doc. The guard searches code for these same words, so a
 * doc that the path rules know is always one whose mention the guard can find.
 */

const words = (list: string): string[] => list.trim().split(/\s+/);

export const MARKUP = words("md markdown mdx rst adoc asciidoc");
export const MEDIA = words("png jpg jpeg gif svg webp avif mp4 webm pdf drawio excalidraw");
export const DOC_EXTENSIONS = [...MARKUP, ...MEDIA, "txt", "yml", "yaml", "cff"];

/** Folders of prose and its images. */
export const DOC_FOLDERS = words(`
  docs doc documentation versioned_docs guide guides manual handbook book wiki adr adrs rfcs notes
  changelogs changelog.d newsfragments .changeset issue_template pull_request_template
  discussion_template screenshots logo logos
`);

/** Files that people read, with or without an extension. */
export const DOC_NAMES = words(`
  readme changelog changes history news releases contributing contributors authors maintainers
  license licence unlicense copying copyright notice security code_of_conduct governance
  codeowners mailmap
`);

const TEST_FOLDER =
  /(^|\/)(_*(tests?|specs?|fixtures?|snapshots?|mocks?)_*|e2e|cypress|goldens?|test[-_]?(data|cases|suite|files)|[^/]*[-_.](tests?|fixtures|snapshots))\//;
const TEST_NAME =
  /(^|\/)(tests?\.[^/]*|test[-_][^/]*|conftest\.py)$|[._-](tests?|spec|test-d)\.[^/]*$/;
const RECORDED = /\.(test|spec|snap|snapshot|golden|expected|approved|verified|fixture)(\.[^/]*)?$/;

/** Whether a lower-case path is in a test folder, or is named as recorded test data is. */
export function isTestData(path: string): boolean {
  return TEST_FOLDER.test(path) || RECORDED.test(path);
}

/** Whether a lower-case path belongs to the tests. */
export function isTest(path: string): boolean {
  return isTestData(path) || TEST_NAME.test(path);
}

/** A group that matches any of the words, for JavaScript and for POSIX alike. */
export function anyOf(list: readonly string[]): string {
  return `(${list.map((word) => word.replaceAll(".", "\\.")).join("|")})`;
}
