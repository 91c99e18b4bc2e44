import { expect, test } from 'vitest';
import { viewText } from '../../../src/host/frontends/view-text.ts';

test('a table keeps its columns, whatever its cells hold', () => {
  const rows = [
    ['\u001B[31mred\u001B[0m', 'a\nb'],
    ['longer', ''],
  ];
  expect(viewText({ type: 'table', title: 'T', columns: ['Name', 'Note'], rows })).toBe(
    'T\nName    Note\nred     a b\nlonger',
  );
});

test('a meter shows each share and what is free', () => {
  expect(viewText({ type: 'meter', total: 4000, unit: 'tokens', parts: [{ label: 'Tools', value: 1000 }] })).toBe(
    'Tools  █████░░░░░░░░░░░░░░░   25.0%  1,000 tokens\nFree   ███████████████░░░░░   75.0%  3,000 tokens',
  );
});

test('a diff with no header gets its path', () => {
  expect(viewText({ type: 'diff', path: 'a.ts', patch: '@@ -1 +1 @@\n-a\n+b\n' })).toBe('a.ts\n@@ -1 +1 @@\n-a\n+b');
});
