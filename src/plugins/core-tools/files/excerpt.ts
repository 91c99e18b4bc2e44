import type { PlacedHunk } from './known-lines.ts';
import { union, within, type LineRange } from './line-ranges.ts';
import { shortLine } from './partial-words.ts';

const MAX_LINE_CHARS = 200;

/** The numbered `lines` around some changes, in at most `maxRows` rows. The inside of a long change is the model's own. */
export function excerptOf(lines: string[], changes: PlacedHunk[], maxRows: number, context: number): string {
  const around = changes.flatMap(({ newStart, newEnd }): LineRange[] => {
    const margin = Math.max(context, newStart === newEnd ? 1 : 0);
    return [
      [newStart + 1 - margin, Math.min(newEnd, newStart + 1)],
      [Math.max(newStart, newEnd - 1) + 1, newEnd + margin],
    ];
  });
  const lineCount = lines.at(-1) === '' ? lines.length - 1 : lines.length;
  const numbers = within(union(around), [1, lineCount]).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
  const rows = numbers.slice(0, maxRows).map((number) => `${number}\t${shortLine(lines[number - 1]!, MAX_LINE_CHARS)}`);
  const next = numbers[maxRows];
  return [...rows, ...(next === undefined ? [] : [`[Not shown from line ${next} on.]`])].join('\n');
}
