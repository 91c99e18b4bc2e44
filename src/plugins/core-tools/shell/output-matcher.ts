import { runWithin } from '../../../lib/async/time-limit.ts';
import { plainText } from '../../../lib/text/plain-text.ts';

/** Output is searched at once when this much has gathered, so that a flood takes bounded memory. */
const MAX_UNSEARCHED_CHARS = 2 ** 18;
/** This much is searched again with what follows it, since a match may span lines that come at different times. */
const MAX_EARLIER_CHARS = 16_384;
const SEARCH_LIMIT_MS = 500;

/** Looks in a stream of output for a pattern, read both as plain text and as a regular expression. */
export class OutputMatcher {
  /** Set once the expression has proved too slow to use. */
  isTooSlow = false;
  readonly #wanted: string;
  readonly #pattern: RegExp | undefined;
  #earlier = '';
  #unsearched = '';
  #hasMatched = false;

  constructor(wanted: string) {
    this.#wanted = wanted;
    this.#pattern = compile(wanted);
  }

  readonly push = (text: string): void => {
    if (this.#hasMatched || this.isTooSlow) return;
    this.#unsearched += text;
    if (this.#unsearched.length > MAX_UNSEARCHED_CHARS) this.matches();
  };

  matches(): boolean {
    if (this.#unsearched === '') return this.#hasMatched;
    const written = this.#earlier + this.#unsearched;
    this.#unsearched = '';
    this.#earlier = endOf(written);
    const text = plainText(written.replaceAll(/\r\n?/g, '\n'));
    return (this.#hasMatched = text.includes(this.#wanted) || this.#search(text));
  }

  #search(text: string): boolean {
    const pattern = this.#pattern;
    if (pattern === undefined) return false;
    try {
      const result = runWithin(SEARCH_LIMIT_MS, () => ({ matches: pattern.test(text) }));
      if (result !== undefined) return result.matches;
    } catch {
      // Backtracking can also overflow the stack.
    }
    this.isTooSlow = true;
    return false;
  }
}

/** It starts with a line if it can, so that `^` matches nowhere new. */
function endOf(text: string): string {
  if (text.length <= MAX_EARLIER_CHARS) return text;
  const end = text.slice(-MAX_EARLIER_CHARS);
  return end.slice(end.indexOf('\n') + 1);
}

function compile(wanted: string): RegExp | undefined {
  // A search needs no leading `.*`, which makes it quadratic. `(?i)` is how other engines ignore case.
  const source = wanted.replace(/^\(\?i\)/, '').replace(/^\.\*(?![?+])(?=.)/, '');
  try {
    return new RegExp(source, wanted.startsWith('(?i)') ? 'mi' : 'm');
  } catch {
    return undefined;
  }
}
