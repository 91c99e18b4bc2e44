import { hunksBetween, linesOf } from '../../../sdk/files/hunks.ts';

/** `base` with the changes of both sides, or undefined if two of them overlap or touch. */
export function merge(base: Buffer, sides: [Buffer, Buffer]): Buffer | undefined {
  // Latin-1 has a character for every byte.
  const baseLines = linesOf(base.toString('latin1'));
  const changes = sides
    .flatMap((side) => hunksBetween(baseLines, linesOf(side.toString('latin1'))))
    .filter(({ lines }) => lines !== undefined)
    .sort((a, b) => a.start - b.start);
  let merged = '';
  let done: number | undefined;
  for (const { start, end, lines = [] } of changes) {
    if (done !== undefined && start <= done) return undefined;
    merged += baseLines.slice(done, start).join('') + lines.join('');
    done = end;
  }
  return Buffer.from(merged + baseLines.slice(done).join(''), 'latin1');
}
