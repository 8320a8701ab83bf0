import { formatList } from "../util/format-list.js";

/** What a result says of the calls that are left out. Each one's name begins with its program. */
export function passedBefore(calls: readonly string[]): string {
  return `${formatList([...new Set(calls.map((name) => name.replace(/ .*/, "")))])} passed before`;
}
