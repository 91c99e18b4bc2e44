import vm from 'node:vm';
import { plainText } from '../../../lib/text/plain-text.ts';

/** Output is searched at once when this much has gathered, so that a flood takes bounded memory. */
const MAX_UNSEARCHED_CHARS = 2 ** 18;
/** This much of the start of a line is searched again with its rest. */
const MAX_OPEN_LINE_CHARS = 4096;
const SEARCH_LIMIT_MS = 500;
const SEARCH = new vm.Script('pattern.test(text)');

/** Looks in a stream of output for a pattern, read both as plain text and as a regular expression. */
export class OutputMatcher {
  /** Set once the expression has proved too slow to use. */
  isTooSlow = false;
  readonly #wanted: string;
  readonly #scope: vm.Context | undefined;
  #openLine = '';
  #unsearched = '';
  #hasMatched = false;

  constructor(wanted: string) {
    const pattern = compile(wanted);
    this.#wanted = wanted;
    this.#scope = pattern && vm.createContext({ pattern });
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

  /** Only a script can be stopped in the middle of an expression that backtracks without end. */
  #search(text: string): boolean {
    if (this.#scope === undefined) return false;
    try {
      return SEARCH.runInContext(Object.assign(this.#scope, { text }), { timeout: SEARCH_LIMIT_MS }) === true;
    } catch {
      this.isTooSlow = true;
      return false;
    }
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
