import { diffArrays } from 'diff';

/** A run of old lines, with the lines that replace it unless it stays. */
export interface Hunk {
  start: number;
  end: number;
  lines?: string[];
}

/** With more changed lines than this, all count as changed. It bounds the time. */
const MAX_EDITS = 1000;

/** Hunks that cover all of `from`, in order, and lead to `to`. */
export function hunksBetween(from: string[], to: string[]): Hunk[] {
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ start: 0, end: from.length, lines: to }];
  const hunks: Hunk[] = [];
  for (const { added, removed, value } of parts) {
    const last = hunks.at(-1);
    const start = last?.end ?? 0;
    if (added && last?.lines) last.lines = value;
    else if (added) hunks.push({ start, end: start, lines: value });
    else hunks.push({ start, end: start + value.length, lines: removed ? [] : undefined });
  }
  return hunks;
}
