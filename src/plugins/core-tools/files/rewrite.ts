import { hunksBetween } from '../../../lib/text/hunks.ts';
import { QUOTES } from './match.ts';
import { reindenter } from './reindent.ts';

export interface Rewrite {
  /** The text in the file. */
  found: string;
  /** The same lines as the model wrote them, and what it wants in their place. Both have LF line endings. */
  from: string;
  to: string;
  /** For new lines with no neighbour in `found`. */
  lineEnding: string;
}

const UNREADABLE = /[\ufffd\ud800-\udfff]/gu;

/**
 * Applies the step from `from` to `to` to the text that is really in the file. Lines that stay keep their bytes.
 * Lines that change take on the file's line ending, indentation, quotes and unreadable bytes.
 */
export function rewrite({ found, from, to, lineEnding }: Rewrite): string {
  if (found === from && lineEnding === '\n') return to;
  const [foundLines, endings] = [found.split(/\r?\n/), found.match(/\r?\n/g) ?? []];
  const [fromLines, toLines] = [from.split('\n'), to.split('\n')];
  const reindent = reindenter(fromLines, foundLines);
  const output: string[] = [];
  const emit = (lines: string[], at: number, last = Infinity): void => {
    for (const [index, line] of lines.entries()) {
      output.push(line, endings[Math.min(at + index, last)] ?? endings.at(-1) ?? lineEnding);
    }
  };

  for (const { start, end, lines } of hunksBetween(fromLines, toLines)) {
    if (!lines) emit(foundLines.slice(start, end), start);
    else if (lines.length > 0) {
      const [seen, real] = [fromLines.slice(start, end).join('\n'), foundLines.slice(start, end).join('\n')];
      const indented = lines.map((line, index) => reindent(line, output.length + index === 0)).join('\n');
      const text = carryOver(QUOTES, seen, real, indented) ?? indented;
      emit(keepUnreadable(seen, real, text).split('\n'), start, Math.max(0, end - 1));
    }
  }
  return output.slice(0, -1).join('');
}

/** If `text` has the same `marks` as `seen`, gives it the ones that are really in the file. */
function carryOver(marks: RegExp, seen: string, real: string, text: string): string | undefined {
  if (seen.match(marks)?.join('') !== text.match(marks)?.join('')) return undefined;
  const originals = (real.match(marks) ?? []).values();
  return text.replaceAll(marks, (mark) => originals.next().value ?? mark);
}

function keepUnreadable(seen: string, real: string, text: string): string {
  if (real.isWellFormed() || !text.includes('\ufffd')) return text;
  const kept = carryOver(UNREADABLE, seen, real, text);
  if (kept !== undefined) return kept;
  throw new Error(
    'These lines hold bytes that are not UTF-8, shown as \ufffd, and it is unclear which of them should stay. ' +
      'Make smaller edits that leave them out.',
  );
}
