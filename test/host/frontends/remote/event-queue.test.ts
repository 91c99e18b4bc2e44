import { expect, test } from 'vitest';
import { createEventSender } from '../../../../src/host/frontends/remote/event-queue.ts';

test('a client that stalls is later sent all of the text, and only the end of the live output', async () => {
  const sent = [];
  const { promise: stalled, resolve } = Promise.withResolvers<void>();
  const { post, drained } = createEventSender(async (event) => {
    sent.push(event);
    await stalled;
  });
  post({ type: 'compaction_start' });
  await expect.poll(() => sent.length).toBe(1);
  for (let count = 0; count < 5000; count++) post({ type: 'text_delta', text: 'ab' });
  for (let count = 0; count < 5000; count++)
    post({ type: 'tool_progress', callId: String(count % 2), text: `line ${count}\n` });
  resolve();
  await drained();
  expect(sent.slice(1)).toMatchObject([
    { text: 'ab'.repeat(5000) },
    { callId: '0', text: expect.stringMatching(/^[^]{7990}line 4998\n$/) },
    { callId: '1', text: expect.stringMatching(/line 4999\n$/) },
  ]);
});
