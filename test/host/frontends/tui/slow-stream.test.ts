import { expect, onTestFinished, test, vi } from 'vitest';
import { SlowStreamDetector } from '../../../../src/host/frontends/tui/slow-stream.ts';

test.each([
  ['a slow and long reply', true, { chars: 12, deltas: 100 }],
  ['a brief reply', false, { chars: 12, deltas: 20 }],
  ['a flood', false, { chars: 500, deltas: 100 }],
])('whether %s is held for frames is %s, and the next reply starts afresh', (_name, isHeld, { chars, deltas }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const trickle = new SlowStreamDetector();
  const delta = { type: 'text_delta', text: 'x'.repeat(chars) } as const;
  const held = Array.from({ length: deltas }, () => {
    vi.advanceTimersByTime(10);
    return trickle.isSlowAt(delta);
  });
  expect(held.includes(true)).toBe(isHeld);
  expect(trickle.isSlowAt({ type: 'todos', todos: [] })).toBe(false);
  expect(trickle.isSlowAt(delta)).toBe(false);
});
