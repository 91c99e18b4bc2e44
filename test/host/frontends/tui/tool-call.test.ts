import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { compactCallRows } from '../../../../src/host/frontends/tui/output/tool-call.ts';
import { unifiedDiff } from '../../../../src/lib/text/unified-diff.ts';

test('a change of several files names each above its lines', () => {
  const views = ['a', 'b'].map((path) => ({ type: 'diff', path, patch: unifiedDiff(path, 'old\n', 'new\n') }));
  const result = { content: [], isError: false, views, durationMs: 0 };
  const rows = compactCallRows({ call: { name: 'edit_file', input: {} }, summary: 'a, b', result }, 80);
  const shown = rows.slice(1).map((row) => stripVTControlCharacters(row).trim());
  expect(shown).toEqual(['a', '1 - old', '1 + new', 'b', '1 - old', '1 + new']);
});
