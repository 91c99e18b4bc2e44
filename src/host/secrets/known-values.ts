import { escapeRegExp } from '../../lib/text/strings.ts';
import { spansOf, type Span } from './spans.ts';
import { isDistinctive, isStock, looksRandom, MIN_DISTINCTIVE_CHARS, type Secret } from './values.ts';

/** Values are indexed by their runs of this many characters, so one pass over a text finds any number of them. */
const GRAM = MIN_DISTINCTIVE_CHARS;
/** Each character moves this far up the hash, and so has left its 32 bits after `GRAM` steps. */
const SHIFT = 32 / GRAM;
const FILTER_BITS = 16;
/** A piece of a generated value is masked from this length, as `cut -c` or a wrapped line leaves it. */
const MIN_PIECE_CHARS = 12;
/** Bounds the index. A longer line is found whole, and by the pieces of its start. */
const MAX_INDEXED_CHARS = 2000;

interface Occurrence extends Secret {
  offset: number;
}

/** Finds the values of variables in a text. A value that could be an ordinary word is found only after its name. */
export class KnownValues {
  readonly #variables = new Map<string, Secret>();
  readonly #places = new Map<number, Occurrence[]>();
  readonly #indexed = new Set<string>();
  /** Spares nearly every position a look into `#places`. */
  readonly #filter = new Uint8Array(2 ** FILTER_BITS);
  readonly #weak: (Secret & { pattern: RegExp })[] = [];

  all(): Secret[] {
    return [...this.#variables.values()];
  }

  add(secrets: Secret[]): this {
    for (const secret of secrets) {
      const { name, value, needsName } = secret;
      if (this.#variables.has(`${name}=${value}`)) continue;
      this.#variables.set(`${name}=${value}`, secret);
      // Line by line, since a tool may put a number or a path before each.
      const lines = value.split(/[\r\n]+/).filter((line) => line.trim() !== '' && !line.startsWith('-----'));
      for (const line of lines.map((each) => each.trim())) {
        if (needsName !== true && isDistinctive(line)) this.#index(name, line);
        else this.#weak.push({ name, value: line, pattern: weakPattern(name, line) });
      }
    }
    return this;
  }

  find(text: string): Span[] {
    const spans = this.#weak.flatMap(({ name, value, pattern }) =>
      text.includes(value) ? spansOf(pattern, text, name) : [],
    );
    if (this.#places.size === 0) return spans;
    const filter = this.#filter;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = (hash << SHIFT) ^ text.charCodeAt(at);
      if (filter[slotOf(hash)] === 0) continue;
      for (const place of this.#places.get(hash) ?? []) {
        const span = spanAt(text, at + 1 - GRAM, place);
        if (span !== undefined) spans.push(span);
      }
    }
    return spans;
  }

  #index(name: string, secret: string): void {
    const shown = secret.toWellFormed();
    // As JSON, a shell, a URL and `cat` of a file in UTF-16 spell it.
    const spellings = [
      secret,
      shown,
      JSON.stringify(shown).slice(1, -1),
      shown.replaceAll(/["$\\`]/g, '\\$&'),
      encodeURIComponent(shown),
      shown.replaceAll(/(?<=.)(?=.)/g, '\0'),
    ];
    for (const value of spellings) {
      if (this.#indexed.has(value)) continue;
      this.#indexed.add(value);
      const end = value === secret && looksRandom(value) ? Math.min(value.length, MAX_INDEXED_CHARS) : GRAM;
      for (let at = 0, hash = 0; at < end; at++) {
        hash = (hash << SHIFT) ^ value.charCodeAt(at);
        if (at + 1 < GRAM) continue;
        const places = this.#places.get(hash) ?? [];
        if (places.at(-1)?.value !== value) places.push({ name, value, offset: at + 1 - GRAM });
        this.#places.set(hash, places);
        this.#filter[slotOf(hash)] = 1;
      }
    }
  }
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}

/** The value, or a long enough piece of it, if that begins at `start`. */
function spanAt(text: string, start: number, { name, value, offset }: Occurrence): Span | undefined {
  if (offset > 0 && text[start - 1] === value[offset - 1]) return undefined;
  let length = 0;
  while (offset + length < value.length && text[start + length] === value[offset + length]) length++;
  const isSecret =
    length === value.length || (length >= MIN_PIECE_CHARS && looksRandom(value.slice(offset, offset + length)));
  return isSecret ? { start, end: start + length, name } : undefined;
}

/** A stock value counts only in `NAME=value`, since source says `NAME: postgres` and `NAME = "postgres"` too. */
function weakPattern(name: string, value: string): RegExp {
  const [key, quote] = [String.raw`(?<![A-Za-z\d_])${escapeRegExp(name)}`, String.raw`(?:\\?["'\x60])?`];
  const lead = isStock(value)
    ? `${key}=${quote}`
    : String.raw`${key}${quote}[ \t]{0,20}(?:[=:>]|=>|,?\s{1,80}${quote}value${quote} ?[:=])[ \t]{0,20}${quote}|${key}=.{0,500}(?:[:=][ -]?|--[\w-]{1,80} |\{\w{1,80}-)${quote}|://[^\s:/@]{0,100}:(?=${escapeRegExp(value)}@)`;
  // The value comes first, so that the search goes from one of its places to the next.
  return new RegExp(String.raw`${escapeRegExp(value)}(?<=(?:${lead})${escapeRegExp(value)})(?![\w-])`, 'g');
}
