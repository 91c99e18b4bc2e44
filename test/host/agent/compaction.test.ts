import fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const REQUEST = 'Check every part, and mind the "quotes".';
const isSummaryRequest = ({ body }) => /your summary of it/.test(body.messages.at(-1).content.at(-1).text ?? '');
const bulk = (chars: number) => [
  probeTool('bulk', ({ n }) => `part ${n} ${'x'.repeat(chars)}`, { maxOutputChars: 1e6 }),
];

function longTask(steps: number, summary) {
  let n = 0;
  const todos = [{ content: 'Check the parts', activeForm: 'Checking', status: 'in_progress' }];
  return (request) => {
    if (isSummaryRequest(request)) return summary;
    if (n++ === 0) return [{ tool: 'TodoWrite', input: { todos } }];
    return n > steps ? 'Finished.' : [{ thinking: 'next' }, { tool: 'bulk', input: { n } }];
  };
}

it.each([
  ['before the window is full', { contextWindow: 30_000 }, 'THE-SUMMARY', 'THE-SUMMARY'],
  ['once the server names its window', {}, 'THE-SUMMARY', 'THE-SUMMARY'],
  ['without the model when the summary fails', {}, { status: 400, message: 'no' }, 'called bulk'],
])('compacts %s, and keeps the request and the to-do list', async (_, settings, summary, expected) => {
  const stage = await openStage({ contextWindow: 30_000, otherwise: longTask(40, summary) });
  const session = await openSession(stage, { tools: bulk(8000), settings });
  const { end, events } = await runTurn(session, REQUEST);
  const { messages } = stage.model.requests.at(-1).body;
  expect(end.text).toBe('Finished.');
  expect(events.filter(({ type }) => type === 'compaction_end').length).toBeGreaterThan(1);
  for (const text of [expected, REQUEST, 'Check the parts']) expect(messages[0].content[0].text).toContain(text);
  expect(messages.length).toBeGreaterThan(4);
  const sizes = (all) => Array.from(all).flatMap((event) => event.tokensAfter ?? []);
  expect(sizes(session.host.conversation.replay())).toEqual(sizes(events));
  expect(fs.readFileSync(session.host.conversation.file(), 'utf8')).toContain('part 2 xxx');

  await session.close();
  expect(
    (await runTurn(await openSession(stage, { tools: bulk(8000), settings, resume: true }), 'More.')).end.reason,
  ).toBe('done');
});

it('cuts a result that alone is larger than the window', async () => {
  const stage = await openStage({ contextWindow: 20_000, otherwise: longTask(3, 'THE-SUMMARY') });
  const { end, events } = await runTurn(await openSession(stage, { tools: bulk(400_000) }), REQUEST);
  expect(end.text).toBe('Finished.');
  expect(events).toContainEqual(
    expect.objectContaining({ type: 'notice', text: expect.stringContaining('do not fit') }),
  );
});

it('asks for a shorter reply on a server that counts it against a small window', async () => {
  const message = "This model's maximum context length is 12000 tokens.";
  const stage = await openStage({
    otherwise: ({ body }) => (body.max_tokens > 8000 ? { status: 400, message } : 'Fits.'),
  });
  expect((await runTurn(await openSession(stage, { settings: { model: 'local' } }), 'Go.')).end.text).toBe('Fits.');
});

it("learns a subagent's smaller window for that model alone", async () => {
  const task = longTask(12, 'THE-SUMMARY');
  const stage = await openStage({
    otherwise(request) {
      const { body, results } = request;
      if (!body.model.includes('haiku')) return results[0].text;
      const isTooLong = JSON.stringify(body).length > 80_000;
      return isTooLong ? { status: 400, message: 'prompt is too long: 20001 tokens > 20000 maximum' } : task(request);
    },
  });
  stage.model.play([{ tool: 'Agent', input: { description: 'check', prompt: REQUEST, model: 'haiku' } }]);
  const session = await openSession(stage, { tools: bulk(8000) });
  const { end, events } = await runTurn(session, 'Go.');
  expect(end.text).toContain('Finished.');
  expect(session.host.conversation.status().contextWindow).toBe(1_000_000);
  expect(events.some((event) => event.type === 'compaction_end' && event.parentCallId !== undefined)).toBe(true);
});

it.each([
  ['by itself', 100_000, false],
  ['together with the system prompt', 39_000, true],
])('leaves the conversation as it was after a prompt that overflows %s', async (_, words, isCompactionTried) => {
  const stage = await openStage({ contextWindow: 20_000 });
  const session = await openSession(stage);
  const earlier = ['one', 'two', 'three', 'four', 'five'].map((word) => `${word} `.repeat(200).trim());
  for (const text of earlier) await runTurn(session, text);
  const { end, events } = await runTurn(session, 'x '.repeat(words));
  expect(end.error).toContain('does not fit');
  expect(events.some(({ type }) => type === 'notice' || type === 'compaction_start')).toBe(isCompactionTried);
  expect((await runTurn(session, 'Something short.')).end.reason).toBe('done');
  const { messages } = stage.model.requests.at(-1).body;
  const prompts = messages.filter(({ role }) => role === 'user').map(({ content }) => content.map(({ text }) => text));
  expect(prompts).toEqual([...earlier, 'Something short.'].map((text) => [text]));
});

it('goes on after a first prompt that can never fit', async () => {
  const stage = await openStage({ contextWindow: 20_000 });
  expect((await stage.claw(['-p'], { input: 'x '.repeat(100_000) })).stderr).toMatch(
    /^claw: The prompt does not fit.*$/,
  );
  expect(await stage.claw(['-p', 'Something short.', '--continue'])).toMatchObject({ stdout: 'Done.', stderr: '' });
});

it('passes the focus of /compact on, and counts its cost', async () => {
  const stage = await openStage({ otherwise: (request) => (isSummaryRequest(request) ? 'THE-SUMMARY' : 'Answer.') });
  const session = await openSession(stage);
  for (const text of ['one', 'two', 'three', 'four', '/compact the parser', 'five']) await runTurn(session, text);
  expect(JSON.stringify(stage.model.requests[4].body.messages)).toContain('the parser');
  expect(stage.model.requests[5].body.messages[0].content[0].text).toContain('THE-SUMMARY');
  expect(session.host.conversation.status().requests).toBe(6);
});

it('shows and counts the failed tries of a summary, and says that an outline took its place', async () => {
  const broken = { blocks: [], fault: 'error', usage: { input_tokens: 1e6, output_tokens: 0 } };
  const stage = await openStage({ otherwise: (request) => (isSummaryRequest(request) ? broken : 'Answer.') });
  const session = await openSession(stage, { settings: { maxRetries: 1 } });
  for (const text of ['one', 'two', 'three', 'four']) await runTurn(session, text);
  const before = session.host.conversation.status().costUsd;
  const { events } = await runTurn(session, '/compact');
  expect(events.filter(({ type }) => type === 'retry' || type === 'notice')).toMatchObject([
    { type: 'retry' },
    { text: expect.stringMatching(/outline.*Overloaded/) },
  ]);
  expect(session.host.conversation.status().costUsd - before).toBeCloseTo(8);
});

it("asks a new model for the summary without the old one's thinking", async () => {
  const stage = await openStage({ otherwise: [{ thinking: 'OLD-THOUGHT' }, { text: 'Answer.' }] });
  const session = await openSession(stage);
  for (const text of ['one', 'two', 'three', 'four', '/model sonnet', '/compact']) await runTurn(session, text);
  const request = stage.model.requests.at(-1);
  expect(isSummaryRequest(request)).toBe(true);
  expect(JSON.stringify(request.body)).not.toContain('OLD-THOUGHT');
});

it.each([
  ['drops what does not fit', { input_tokens: 4096 }, [expect.stringContaining('still counts 4096 tokens')]],
  ['counts it all', {}, []],
  ['counts nothing', { input_tokens: 0 }, []],
])('warns only where it is due, of a server that %s', async (_, usage, expected) => {
  const stage = await openStage();
  stage.model.play(...[1, 2, 3, 4].map((n) => ({ blocks: [{ tool: 'bulk', input: { n } }], usage })));
  const { events } = await runTurn(await openSession(stage, { tools: bulk(8000) }), REQUEST);
  expect(events.filter(({ type }) => type === 'notice').map(({ text }) => text)).toEqual(expected);
});

it('does not compact again and again when the instructions alone nearly fill the window', async () => {
  const stage = await openStage({ otherwise: longTask(20, 'THE-SUMMARY') });
  const options = { tools: bulk(10), systemPrompt: 'rule '.repeat(64_000), settings: { contextWindow: 100_000 } };
  const { end, events } = await runTurn(await openSession(stage, options), REQUEST);
  expect(end.text).toBe('Finished.');
  expect(events.filter(({ type }) => type === 'compaction_end')).toHaveLength(1);
});

it.each([
  [{}, 150_000],
  [{ contextWindow: 200_000 }, 150_000],
  [{ contextWindow: 100_000 }, 80_000],
  [{ compactThreshold: 0.8 }, 800_000],
  [{ compactThreshold: 0.1 }, 100_000],
])('with the settings %o, says that it compacts at %i tokens', async (settings, tokens) => {
  const session = await openSession(await openStage(), { settings });
  expect(session.host.conversation.status().compactsAt).toBe(tokens);
  for (const command of ['/status', '/context']) {
    expect(JSON.stringify((await runTurn(session, command)).events)).toContain(tokens.toLocaleString('en-US'));
  }
});

describe('by default, in a large window', () => {
  it('compacts at 150,000 tokens, keeps the recent work, and reads the rest from the cache', async () => {
    const stage = await openStage({ cache: true, otherwise: longTask(80, 'THE-SUMMARY') });
    const { events } = await runTurn(await openSession(stage, { tools: bulk(8000) }), REQUEST);
    const [{ tokensBefore }, ...others] = events.filter(({ type }) => type === 'compaction_end');
    expect(others).toEqual([]);
    expect(tokensBefore).toBeGreaterThanOrEqual(150_000);
    expect(tokensBefore).toBeLessThan(153_000);

    const index = stage.model.requests.findIndex(isSummaryRequest);
    const [before, summary, after] = stage.model.requests.slice(index - 1);
    expect(summary.usage.cache_read_input_tokens).toBeGreaterThan(125_000);
    expect(summary.usage.cache_creation_input_tokens).toBe(0);
    expect(summary.usage.input_tokens).toBeLessThan(300);

    const parts = ({ body }) => JSON.stringify(body.messages).match(/part \d+ x{8000}/g);
    expect(parts(after)).toHaveLength(9);
    expect([...parts(summary), ...parts(after).slice(0, -1)]).toEqual(parts(before));
  });

  it('writes nothing to a cache that has expired', async () => {
    const stage = await openStage({ cache: true });
    const session = await openSession(stage);
    for (const text of ['one', 'two', 'three', 'four']) await runTurn(session, text);
    vi.setSystemTime(Date.now() + 6 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    await runTurn(session, '/compact');
    expect(isSummaryRequest(stage.model.requests[4])).toBe(true);
    expect(stage.model.requests[4].usage.cache_creation_input_tokens).toBe(0);
  });
});

describe("the person's requests", () => {
  const sent = (stage) => JSON.stringify(stage.model.requests.at(-1).body.messages);

  it('all stay, once each, through several compactions and a resume', async () => {
    const stage = await openStage();
    const first = await openSession(stage, { tools: bulk(10) });
    stage.model.play(() => (first.steer('ASK-steer.'), [{ tool: 'bulk' }]));
    for (const text of ['ASK-a.', 'ASK-b.', 'ASK-c.', '/compact', 'ASK-d.', 'ASK-e.']) await runTurn(first, text);
    await first.close();
    const second = await openSession(stage, { resume: true });
    for (const text of ['/compact', 'ASK-f.', '/compact', 'ASK-g.']) await runTurn(second, text);
    expect(sent(stage).match(/(?<=ASK-)\w+/g)).toEqual(['a', 'steer', 'b', 'c', 'd', 'e', 'f', 'g']);
  });

  it('are not put through a summary that would replace only the last one', async () => {
    const session = await openSession(await openStage());
    for (const text of ['a', 'b', 'c', 'd', '/compact']) await runTurn(session, text);
    expect(JSON.stringify((await runTurn(session, '/compact')).events)).toContain('too short to compact');
  });

  it('lose the middle of the longest past their room, and the text says where it is', async () => {
    const stage = await openStage();
    const session = await openSession(stage);
    const paste = `START ${'log '.repeat(20_000)} MIDDLE ${'log '.repeat(20_000)} END`;
    for (const text of ['Never use tabs.', paste, 'c', 'd', 'e', '/compact', 'f']) await runTurn(session, text);
    expect(sent(stage)).toMatch(/conversation_log has them whole.*Never use tabs.*START.*left out.*END/);
    expect(sent(stage)).not.toContain('MIDDLE');
  });
});

it('gets its summary from a server that refuses the thinking, and then deferred tools', async () => {
  const stage = await openStage({ otherwise: [{ thinking: 'hm' }, { text: 'Done.' }] });
  const session = await openSession(stage);
  for (const text of ['a', 'b', 'c', 'd', 'e']) await runTurn(session, text);
  const refusals = ['Invalid signature in thinking block', 'tools.9.defer_loading: Extra inputs are not permitted'];
  stage.model.play(...refusals.map((message) => ({ status: 400, message })), 'The HERON stays.');
  await runTurn(session, '/compact');
  expect(JSON.stringify(stage.model.requests.at(-1).body)).not.toMatch(/defer_loading|signature/);
  await runTurn(session, 'f');
  expect(JSON.stringify(stage.model.requests.at(-1).body.messages[0])).toContain('The HERON stays.');
});

it('waits until there is as much to drop as a very long request leaves', async () => {
  const stage = await openStage({ otherwise: longTask(12, 'THE-SUMMARY') });
  const { events } = await runTurn(await openSession(stage, { tools: bulk(80_000) }), 'word '.repeat(128_000));
  const sizes = events.filter((event) => event.type === 'compaction_end').map(({ tokensBefore }) => tokensBefore);
  expect(sizes).toHaveLength(1);
  expect(sizes[0]).toBeGreaterThan(320_000);
});
