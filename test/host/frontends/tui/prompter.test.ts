import { expect, test, vi } from 'vitest';
import { createPrompter } from '../../../../src/host/frontends/tui/questions/prompter.ts';

const request = (tool: string) => ({ tool, input: {}, summary: '', reason: '', views: [], rules: [] });

test('questions from parallel agents come one at a time, and a withdrawn one is never shown', async () => {
  const shown: { text: string; answer: (values: string[]) => void }[] = [];
  const prompter = createPrompter(({ text }) => new Promise((answer) => shown.push({ text, answer })), vi.fn());
  const { signal } = new AbortController();
  const withdrawal = new AbortController();
  const first = prompter.approve(request('first'), signal);
  const second = prompter.approve(request('second'), withdrawal.signal);
  const third = prompter.approve(request('third'), signal);
  withdrawal.abort();
  expect(await second).toEqual({ decision: 'deny' });
  expect(shown).toHaveLength(1);
  shown[0]!.answer(['once']);
  await expect.poll(() => shown[1]?.text).toContain('third');
  shown[1]!.answer(['deny']);
  expect(await Promise.all([first, third])).toEqual([{ decision: 'once' }, { decision: 'deny' }]);
});
