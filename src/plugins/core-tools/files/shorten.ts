import { gapsIn, rangeText, within, type LineRange } from './line-ranges.ts';
import type { Page } from './page.ts';

/** Less than this is not worth the words that would say it was left out. */
const MIN_OMITTED_CHARS = 120;
/** A private key is recognized by its first or last line, so a piece from its middle would not be masked. */
const KEY_MARKER = /PRIVATE KEY( BLOCK)?-----/;

/** The page with one row in place of each run of known lines. It is the very same page if none is worth leaving out. */
export function withoutKnownLines(page: Page, known: LineRange[]): Page {
  const all: LineRange = [page.first, page.first + page.rows.length - 1];
  const rowsIn = ([first, last]: LineRange): string[] => page.rows.slice(first - page.first, last - page.first + 1);
  const omitted = within(known, all).filter((range) => rowsIn(range).join('\n').length >= MIN_OMITTED_CHARS);
  if (omitted.length === 0 || page.rows.some((row) => KEY_MARKER.test(row))) return page;
  const rows = [
    ...omitted.map((range) => ({ range, rows: [`[Lines ${rangeText(range)} are unchanged.]`] })),
    ...gapsIn(omitted, all).map((range) => ({ range, rows: rowsIn(range) })),
  ]
    .sort((a, b) => a.range[0] - b.range[0])
    .flatMap((part) => part.rows);
  return { ...page, rows, shown: page.shown.flatMap((range) => gapsIn(omitted, range)) };
}
