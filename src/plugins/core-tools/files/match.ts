export interface Span {
  start: number;
  end: number;
}

export interface Matches {
  /** In order. They may overlap. */
  spans: Span[];
  /** What had to be overlooked to find them. */
  overlooked?: string;
}

/** A way to compare: `drop` removes characters, and `level` swaps some one for one. */
interface Comparison {
  overlooked?: string;
  drop: RegExp;
  level(text: string): string;
}

const CARRIAGE_RETURN = /\r(?=\n)/g;
const MARGINS = /(?<=^|\n)[ \t]+\r?|(?<![ \t])[ \t]*\r(?=\n)|(?<![ \t])[ \t]+(?=\n|$)/g;
export const QUOTES = /["'‘’‚‛“”„‟]/g;

const asShown = (text: string): string => text.toWellFormed();
export const levelQuotes = (text: string): string => asShown(text).replaceAll(QUOTES, '"');

/** From strict to loose. The first that finds anything decides. */
const COMPARISONS: Comparison[] = [
  { drop: CARRIAGE_RETURN, level: asShown },
  { drop: CARRIAGE_RETURN, level: levelQuotes, overlooked: 'quote style' },
  { drop: MARGINS, level: levelQuotes, overlooked: 'indentation or trailing blanks' },
];

/** Where `wanted`, which has LF line endings, occurs in a file's text. */
export function findMatches(text: string, wanted: string): Matches {
  for (const { drop, level, overlooked } of COMPARISONS) {
    const needle = level(wanted).replaceAll(drop, '');
    if (overlooked && needle.trim() === '') break;
    const haystack = level(text).replaceAll(drop, '');
    const starts = occurrences(haystack, needle);
    if (starts.length === 0) continue;
    const [startOf, endOf] = [originalOffsets(text, haystack, drop), originalOffsets(text, haystack, drop)];
    const spans = starts.map((at) => ({ start: startOf(at), end: endOf(at + needle.length) }));
    return { spans: drop === MARGINS ? spans.flatMap((span) => withMargins(text, wanted, span)) : spans, overlooked };
  }
  return { spans: [] };
}

/** Overlaps are looked for only where they decide whether a match is unique, since listing all takes quadratic time. */
export function occurrences(haystack: string, needle: string): number[] {
  const starts: number[] = [];
  for (let at = haystack.indexOf(needle); at !== -1; at = haystack.indexOf(needle, at + needle.length)) starts.push(at);
  if (starts.length !== 1) return starts;
  const last = haystack.lastIndexOf(needle, starts[0]! + needle.length);
  return last === starts[0] ? starts : [...starts, last];
}

/** Maps rising offsets in `folded` to `text`. Where characters were dropped, the result lies before them. */
function originalOffsets(text: string, folded: string, drop: RegExp): (offset: number) => number {
  if (folded.length === text.length) return (offset) => offset;
  const gaps = text.matchAll(drop);
  let gap = gaps.next().value;
  let dropped = 0;
  return (offset) => {
    for (; gap && gap.index < offset + dropped; gap = gaps.next().value) dropped += gap[0].length;
    return offset + dropped;
  };
}

/** Takes in the blanks at each end of a match just where `wanted` has them. Such an end must be a line's end. */
function withMargins(text: string, wanted: string, { start, end }: Span): Span[] {
  const pastBlanks = (from: number): number => {
    while (text[from] === ' ' || text[from] === '\t') from++;
    return from;
  };
  const isLineStart = (at: number): boolean => at === 0 || text[at - 1] === '\n';
  if (/^[ \t]+\S/.test(wanted) && !isLineStart(start)) return [];
  if (/^\S/.test(wanted)) start = pastBlanks(start);
  if (!/[ \t]$/.test(wanted)) return [{ start, end }];
  const after = pastBlanks(end);
  return isLineStart(end) || /[\r\n]/.test(text[after] ?? '\n') ? [{ start, end: after }] : [];
}
