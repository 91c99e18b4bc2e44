/** A command line in which a POSIX shell sees exactly these words. */
export function shellQuote(...words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(' ');
}
