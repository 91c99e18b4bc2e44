/** The first and last line, from 1. A range that reaches the end of its file ends at Infinity. */
export type LineRange = readonly [first: number, last: number];

export const ALL_LINES: LineRange = [1, Infinity];

/** The same lines, in order and with no two ranges touching. The other functions take and give ranges in this form. */
export function union(ranges: readonly LineRange[]): LineRange[] {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted(([a], [b]) => a - b)) {
    if (first > last) continue;
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function within(ranges: readonly LineRange[], [from, to]: LineRange): LineRange[] {
  return union(ranges.map(([first, last]) => [Math.max(first, from), Math.min(last, to)]));
}

/** The lines of a range that none of `ranges` holds. */
export function gapsIn(ranges: readonly LineRange[], [from, to]: LineRange): LineRange[] {
  const inside = within(ranges, [from, to]);
  const starts = [from, ...inside.map(([, last]) => last + 1)].filter(Number.isFinite);
  return union(starts.map((start, index) => [start, (inside[index]?.[0] ?? to + 1) - 1]));
}

export function covers(ranges: readonly LineRange[], [from, to]: LineRange): boolean {
  return ranges.some(([first, last]) => first <= from && to <= last);
}

/** As in `3`, `3-9` and, up to the end, `3-`. */
export function rangeText([first, last]: LineRange): string {
  return first === last ? `${first}` : `${first}-${last === Infinity ? '' : last}`;
}

export function parseRange(text: string): LineRange {
  const [first, last = first] = text.split('-');
  return [Number(first), last === '' ? Infinity : Number(last)];
}
