import { expect, it, onTestFinished, vi } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const tools = [
  probeTool('large', () => 'x'.repeat(20_000)),
  probeTool('small', () => 'x'.repeat(400)),
  probeTool('later', () => '', { deferred: true }),
];

async function tablesOf(session) {
  const { events } = await runTurn(session, '/cost');
  return events.find(({ type }) => type === 'output').views.map(({ rows }) => rows);
}

it.each([
  ['a cache', true, (5000 * (5 + 2 * 0.2)) / 1e6],
  ['no cache', false, (5000 * 3 * 4) / 1e6],
])('charges a result for each request until it is compacted away, on a server with %s', async (_, cache, usd) => {
  const stage = await openStage({ cache });
  const session = await openSession(stage, { tools });
  stage.model.play([{ tool: 'small' }, { tool: 'large' }]);
  for (const text of ['one', 'two', 'three', '/compact', 'four']) await runTurn(session, text);
  await session.close();
  const [, results] = await tablesOf(await openSession(stage, { resume: true }));
  expect(results).toEqual([
    [expect.stringMatching(/^large/), '3', '5,000', `$${usd.toFixed(4)}`],
    [expect.stringMatching(/^small/), '3', '100', `$${(usd / 50).toFixed(4)}`],
  ]);
});

it('names the cause of each miss, and counts no hit as one', async () => {
  const stage = await openStage({ cache: true });
  const session = await openSession(stage, { tools, settings: { deferTools: false, effortMessages: false } });
  const run = async (...texts) => {
    for (const text of texts) await runTurn(session, text);
  };
  stage.model.play([{ tool: 'large' }]);
  await run('one', 'two');
  expect(await tablesOf(session)).toHaveLength(2);

  vi.setSystemTime(Date.now() + 20 * 60_000);
  onTestFinished(() => void vi.useRealTimers());
  await run('three', '/effort low', 'four', '/model sonnet', 'five');
  stage.model.play([{ tool: 'ToolSearch', input: { query: 'select:later' } }]);
  await run('six', '/compact', 'seven');
  stage.model.play({ blocks: [{ text: 'Done.' }], usage: { cache_read_input_tokens: 0, input_tokens: 3000 } });
  await run('eight');

  const { misses } = await session.host.conversation.costBreakdown();
  const inOrder = misses.toSorted((a, b) => a.request - b.request);
  expect(inOrder.map(({ cause }) => cause)).toEqual(['expiry', 'effort', 'model', 'tools', 'compaction', 'unknown']);
  const { usage } = stage.model.requests[2];
  const tokens = usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  expect(inOrder[0]).toMatchObject({ request: 4, tokens, costUsd: expect.closeTo((tokens * (5 - 0.2)) / 1e6, 6) });
  const rows = (await tablesOf(session))[2];
  expect([rows[0][0], rows.at(-1)[0]]).toEqual(['Expired after 20 min', '1 more']);
});

it('ranks by size for a model with no price', async () => {
  const stage = await openStage();
  const session = await openSession(stage, { tools, settings: { model: 'local' } });
  stage.model.play([{ tool: 'small' }, { tool: 'large' }]);
  await runTurn(session, 'Go.');
  expect((await tablesOf(session))[1].map((row) => row.slice(2))).toEqual([
    ['5,000', 'unknown'],
    ['100', 'unknown'],
  ]);
});
