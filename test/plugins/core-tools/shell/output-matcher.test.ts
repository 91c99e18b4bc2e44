import { expect, test } from 'vitest';
import { OutputMatcher } from '../../../../src/plugins/core-tools/shell/output-matcher.ts';

function matchesAfterEach(wanted: string, pieces: string[]) {
  const matcher = new OutputMatcher(wanted);
  return pieces.map((piece) => {
    matcher.push(piece);
    return matcher.matches();
  });
}

test.each([String.raw`changed[\s\S]*ready`, 'changed\nrestarting\nready'])(
  '%j matches lines that come at different times, in their order',
  (wanted) => {
    const pieces = ['ready\n', 'changed\n', 'restarting\r\n', 'rea', 'dy\n'];
    expect(matchesAfterEach(wanted, pieces)).toEqual([false, false, false, false, true]);
  },
);

test('the place where earlier output was cut is not the start of a line', () => {
  const pieces = Array.from({ length: 20 }, (_, n) => `${'not ready\n'.repeat(2000)}${'.'.repeat(n)}\n`);
  expect(matchesAfterEach('^ready', [...pieces, 'ready\n']).indexOf(true)).toBe(20);
});
