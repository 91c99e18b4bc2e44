import { escapeRegExp } from '../../../../lib/text/strings.ts';
import { levelQuotes } from '../match.ts';

/** The first lines of the places where some lines occur, from 0 and in order. */
export interface LineMatches {
  starts: number[];
  /** What had to be overlooked to find them. */
  overlooked?: string;
}

const DASHES = /[\u2010-\u2015\u2212]/g;
const ODD_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

const plainPunctuation = (line: string): string =>
  levelQuotes(line).replaceAll(DASHES, '-').replaceAll(ODD_SPACES, ' ').trimEnd();
const gist = (line: string): string => plainPunctuation(line).trimStart();

/** From strict to loose. Each also overlooks what those before it do. */
const COMPARISONS: { overlooked?: string; level(line: string): string }[] = [
  { level: (line) => line.toWellFormed() },
  { level: (line) => line.toWellFormed().trimEnd(), overlooked: 'trailing blanks' },
  { level: plainPunctuation, overlooked: 'the kind of quote, dash or space' },
  { level: gist, overlooked: 'indentation' },
];

/** Finds runs of whole lines in a file. It reads the file once, however many hunks a patch has. */
export class LineFinder {
  readonly lines: string[];
  readonly #gists: string[];
  readonly #places = new Map<string, number[]>();
  readonly #found = new Map<string, LineMatches[]>();

  /** `sought` holds every line that will be looked for. No line has its line break. */
  constructor(lines: string[], sought: string[]) {
    this.lines = lines;
    this.#gists = lines.map(gist);
    for (const line of sought) this.#places.set(gist(line), []);
    for (const [index, line] of this.#gists.entries()) this.#places.get(line)?.push(index);
  }

  /** The matches under each comparison, the strictest first. */
  find(wanted: string[]): LineMatches[] {
    const key = wanted.join('\n');
    const known = this.#found.get(key);
    if (known) return known;
    const loose = this.#looseStarts(wanted.map(gist));
    const exact = new Set(loose.filter((start) => wanted.every((line, at) => line === this.lines[start + at])));
    const matches = COMPARISONS.map(({ level, overlooked }) => {
      const fits = (start: number): boolean =>
        exact.has(start) || wanted.every((line, at) => level(line) === level(this.lines[start + at]!));
      return { starts: loose.filter(fits), overlooked };
    });
    this.#found.set(key, matches);
    return matches;
  }

  /** The last line of each place that a header names. It may be only a part of a line, as `class Cart` is. */
  findHeader(wanted: string[]): number[] {
    const whole = this.#looseStarts(wanted.map(gist)).map((start) => start + wanted.length - 1);
    if (whole.length > 0 || wanted.length > 1) return whole;
    const part = gist(wanted[0] ?? '');
    const asWords = new RegExp(`${/^\w/.test(part) ? '\\b' : ''}${escapeRegExp(part)}${/\w$/.test(part) ? '\\b' : ''}`);
    const places: number[] = [];
    for (const [index, line] of this.#gists.entries()) if (asWords.test(line)) places.push(index);
    return places;
  }

  #looseStarts(gists: string[]): number[] {
    const places = gists.map((line) => this.#places.get(line) ?? []);
    const rarest = places.reduce((best, list, at) => (list.length < places[best]!.length ? at : best), 0);
    const starts = (places[rarest] ?? []).map((index) => index - rarest);
    return starts.filter((start) => gists.every((line, at) => line === this.#gists[start + at]));
  }
}
