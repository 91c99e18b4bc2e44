// Follows the lines that the model knows through a change of their file.
import { hunksBetween, type Hunk } from '../../../lib/text/hunks.ts';
import { changedRegion, countLines } from '../../../lib/text/unified-diff.ts';
import { blocksOfFile, type SeenVersion } from './fingerprint.ts';
import { crToLf, hasOnlyCr } from './line-endings.ts';
import { covers, union, within, type LineRange } from './line-ranges.ts';

/** So many lines on each side of a change count as new too. They show where it is, and that lines were removed. */
const MARGIN = 2;

/** After a change that the model did not make, which left these `bytes`. */
export function knownAfterChange(seen: SeenVersion, bytes: Buffer | undefined): LineRange[] {
  if (seen.blocks.length === 0) return [];
  const blocks = blocksOfFile(bytes);
  const hunks = placed(
    hunksBetween(
      seen.blocks,
      blocks.map(({ hash }) => hash),
    ),
  );
  return union(
    hunks.flatMap(({ lines, newStart, newEnd }, index): LineRange[] => {
      const [first, last] = [blocks[newStart]?.lines[0], blocks[newEnd - 1]?.lines[1]];
      if (lines || first === undefined || last === undefined) return [];
      return [[index === 0 ? 1 : first + MARGIN, index === hunks.length - 1 ? Infinity : last - MARGIN]];
    }),
  );
}

/** After the model's own edit. What it wrote in place of known lines is known. */
export function knownAfterEdit(known: LineRange[], hunks: PlacedHunk[]): LineRange[] {
  const { end = 0, newEnd = 0 } = hunks.at(-1) ?? {};
  const ranges = hunks.flatMap((hunk): LineRange[] => {
    if (hunk.lines) return isKnown(hunk, known) ? [[hunk.newStart + 1, hunk.newEnd]] : [];
    const shift = hunk.newStart - hunk.start;
    return within(known, [hunk.start + 1, hunk.end]).map(([first, last]) => [first + shift, last + shift]);
  });
  return union(covers(known, [end + 1, Infinity]) ? [...ranges, [newEnd + 1, Infinity]] : ranges);
}

/** An insertion replaces no line, so one beside it decides. */
export function isKnown({ start, end }: Hunk, known: LineRange[]): boolean {
  return start < end ? covers(known, [start + 1, end]) : within(known, [start, start + 1]).length > 0;
}

/** A hunk with its place among the new lines too. */
export type PlacedHunk = Hunk & { newStart: number; newEnd: number };

/** The hunks between two texts' lines. Only the part that differs is compared, since a file may be large. */
export function lineHunks(before: string, after: string): PlacedHunk[] {
  const [from = '', to = ''] = [before, after].map((text) => (hasOnlyCr(text) ? crToLf(text) : text));
  const { start, tail } = changedRegion(from, to);
  // The line break before the tail goes with it, or the middle would end in a line that is not there.
  const shared = tail === 0 ? 0 : tail + 1;
  const middleOf = (text: string): string[] => text.slice(start, text.length - shared).split('\n');
  const skipped = countLines(from, start);
  const middle = hunksBetween(middleOf(from), middleOf(to)).map((hunk) => ({
    ...hunk,
    start: hunk.start + skipped,
    end: hunk.end + skipped,
  }));
  const end = middle.at(-1)?.end ?? skipped;
  const rest = countLines(from.slice(from.length - shared), shared);
  return placed([{ start: 0, end: skipped }, ...middle, { start: end, end: end + rest }]);
}

function placed(hunks: Hunk[]): PlacedHunk[] {
  let at = 0;
  return hunks.map((hunk) => ({ ...hunk, newStart: at, newEnd: (at += hunk.lines?.length ?? hunk.end - hunk.start) }));
}
