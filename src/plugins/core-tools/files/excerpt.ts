import type { PlacedHunk } from './known-lines.ts';
import { union, within, type LineRange } from './line-ranges.ts';
import { shortLine } from './partial-words.ts';

const CONTEXT = 3;
const MAX_LINE_CHARS = 200;

/** The numbered `lines` around some changes, in at most `maxRows` rows. The inside of a long change is the model's own. */
export function excerptOf(lines: string[], changes: PlacedHunk[], maxRows: number, isRename: boolean): string {
  // Where the same change is made again and again, the changed lines alone show whether each was meant.
  const context = isRename ? 0 : CONTEXT;
  const around = changes.flatMap(({ newStart, newEnd }): LineRange[] => {
    const margin = Math.max(context, newStart === newEnd ? 1 : 0);
    return [
      [newStart + 1 - margin, Math.min(newEnd, newStart + CONTEXT)],
      [Math.max(newStart, newEnd - CONTEXT) + 1, newEnd + margin],
    ];
  });
  const lineCount = lines.at(-1) === '' ? lines.length - 1 : lines.length;
  const numbers = within(union(around), [1, lineCount]).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  const rows = numbers.slice(0, maxRows).map((number) => `${number}\t${shortLine(lines[number - 1]!, MAX_LINE_CHARS)}`);
  const next = numbers[maxRows];
  return [...rows, ...(next === undefined ? [] : [`[More has changed, from line ${next} on.]`])].join('\n');
}
