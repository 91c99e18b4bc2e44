import { applyPatch } from 'diff';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { unifiedDiff } from '../../../src/lib/text/unified-diff.ts';

test('the patch leads from one text to the other', async () => {
  const text = fc
    .array(fc.constantFrom('a', 'b\n', '\n', 'c\n'), { maxLength: 30, size: 'max' })
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(text, text, text, text, async (head, from, to, tail) => {
    const [before, after] = [head + from + tail, head + to + tail];
    expect(applyPatch(before, unifiedDiff('a', before, after))).toBe(after);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a change deep in a large file has its line numbers and context', () => {
  const before = Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`).join('');
  expect(unifiedDiff('a', before, before.replace('\n70000\n', '\nx\n'))).toBe(
    '--- a\n+++ a\n@@ -69997,7 +69997,7 @@\n 69997\n 69998\n 69999\n-70000\n+x\n 70001\n 70002\n 70003\n',
  );
});

test('a rewrite of a large file is cut short', () => {
  const lines = (word) => Array.from({ length: 100_000 }, (_, index) => `${word}${index}\n`).join('');
  expect(unifiedDiff('a', lines('a'), lines('b')).length).toBeLessThan(50_000);
});

test('a diff to approve keeps long lines and many lines, up to its limit', () => {
  const text = `${'x'.repeat(5000)}END\n${'line\n'.repeat(5000)}`;
  expect(applyPatch('', unifiedDiff('a', '', text, 'approval'))).toBe(text);
  expect(unifiedDiff('a', '', 'x'.repeat(3e6), 'approval')).toMatch(/^.{0,100}not shown\n$/s);
});
