import type { ReceivedRequest, ScriptStep } from '../model/scripted/server.ts';

export const DEMO_PROMPT = 'Fix the failing test.';
export const DEMO_TEST_COMMAND = 'node --test --test-reporter=tap';

const BUGGY_LINE = '  const sorted = numbers.toSorted();';
const FIXED_LINE = '  const sorted = numbers.toSorted((a, b) => a - b);';

/** A project whose one test fails. */
export const DEMO_FILES: Record<string, string> = {
  'package.json': `{ "name": "stats", "type": "module" }\n`,
  'median.js': `export function median(numbers) {
${BUGGY_LINE}
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 === 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
`,
  'median.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { median } from './median.js';

test('the median of numbers with different lengths', () => {
  assert.equal(median([100, 9, 10]), 10);
});
`,
};

/** The calls are fixed. The last reply reports what they really gave. */
export function demoScript(onVerdict: (isFixed: boolean) => void): ScriptStep[] {
  const runTests = { tool: 'bash', input: { command: DEMO_TEST_COMMAND } };
  let before = '';
  return [
    [runTests],
    (request) => {
      before = testCounts(request);
      return [
        { tool: 'grep_search', input: { pattern: 'function median' } },
        { tool: 'read_file', input: { path: 'median.js' } },
      ];
    },
    [{ tool: 'edit_file', input: { path: 'median.js', old_string: BUGGY_LINE, new_string: FIXED_LINE } }],
    [runTests],
    (request) => {
      const [result] = request.results;
      onVerdict(result?.isError === false);
      if (result?.isError !== false) return `[scripted] The test still fails. Run "claw doctor".\n\n${result?.text}`;
      const change = `median.js sorted numbers as text, which puts 100 before 9:\n\n-${BUGGY_LINE}\n+${FIXED_LINE}`;
      return `[scripted] ${change}\n\nTests before: ${before}. After: ${testCounts(request)}.`;
    },
  ];
}

function testCounts({ results }: ReceivedRequest): string {
  const count = (kind: string): string => new RegExp(`^# ${kind} (\\d+)`, 'm').exec(results[0]?.text ?? '')?.[1] ?? '?';
  return `${count('pass')} passed, ${count('fail')} failed`;
}
