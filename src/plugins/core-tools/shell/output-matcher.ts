import { runWithin } from '../../../lib/async/time-limit.ts';
import { plainText } from '../../../lib/text/plain-text.ts';

/** Output is searched at once when this much has gathered, so that a flood takes bounded memory. */
const MAX_UNSEARCHED_CHARS = 2 ** 18;
/** This much of the start of a line is searched again with its rest. */
const MAX_OPEN_LINE_CHARS = 4096;
const SEARCH_LIMIT_MS = 500;

/** Looks in a stream of output for a pattern, read both as plain text and as a regular expression. */
export class OutputMatcher {
  /** Set once the expression has proved too slow to use. */
  isTooSlow = false;
  readonly #wanted: string;
  readonly #pattern: RegExp | undefined;
  #openLine = '';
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
    const written = this.#openLine + this.#unsearched;
    this.#unsearched = '';
    this.#openLine = written.slice(written.lastIndexOf('\n') + 1).slice(-MAX_OPEN_LINE_CHARS);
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

function compile(wanted: string): RegExp | undefined {
  // A search needs no leading `.*`, which makes it quadratic. `(?i)` is how other engines ignore case.
  const source = wanted.replace(/^\(\?i\)/, '').replace(/^\.\*(?![?+])(?=.)/, '');
  try {
    return new RegExp(source, wanted.startsWith('(?i)') ? 'mi' : 'm');
  } catch {
    return undefined;
  }
}
