import { isKnown, lineHunks, type PlacedHunk } from './known-lines.ts';
import { splitLines } from './line-endings.ts';
import { union, within, type LineRange } from './line-ranges.ts';
import { shortLine } from './partial-words.ts';

const MAX_LINE_CHARS = 200;
/** The rows that show the lines around edits, for one file and for all. */
const MAX_FILE_ROWS = 40;
const MAX_ROWS = 120;

export function rowsPerFile(files: number): number {
  return Math.min(MAX_FILE_ROWS, Math.ceil(MAX_ROWS / files));
}

/** An excerpt of the changes that lie outside the `known` lines of `before`, if there are any. */
export function changedLines(
  before: string,
  after: string,
  known: LineRange[],
  maxRows: number,
  context: number,
): string[] {
  const unseen = lineHunks(before, after).filter((hunk) => hunk.lines && !isKnown(hunk, known));
  if (unseen.length === 0) return [];
  return [excerptOf(splitLines(after), unseen, maxRows, context)].filter(Boolean);
}

/** The numbered `lines` around some changes, in at most `maxRows` rows. The inside of a long change is the model's own. */
function excerptOf(lines: string[], changes: PlacedHunk[], maxRows: number, context: number): string {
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
