import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { lineHunks } from '../../../../src/plugins/core-tools/files/known-lines.ts';

it('the hunks between two texts cover the old lines, lead to the new, and say where they lie', async () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'ab', ''), { size: 'medium' });
  await fc.assert(
    fc.property(lines, lines, lines, lines, (head, removed, added, tail) => {
      const [before, after] = [removed, added].map((middle) => [...head, ...middle, ...tail].join('\n'));
      const [from, to] = [before.split('\n'), after.split('\n')];
      const hunks = lineHunks(before, after);
      expect(hunks.flatMap(({ start, end }) => from.slice(start, end))).toEqual(from);
      expect(hunks.flatMap(({ newStart, newEnd }) => to.slice(newStart, newEnd))).toEqual(to);
      for (const { start, end, lines, newStart, newEnd } of hunks) {
        expect(to.slice(newStart, newEnd)).toEqual(lines ?? from.slice(start, end));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
