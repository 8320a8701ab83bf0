/** The word as POSIX sh must be given it, so that it stays one word and nothing in it expands. */
export function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) && !/^\w+=/.test(word)
    ? word
    : `'${word.replaceAll("'", `'\\''`)}'`;
}
