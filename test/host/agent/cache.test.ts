import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { inputTokens } from '../../../src/sdk/index.ts';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const MINUTE = 60_000;
const thought = { thinking: 'hm' };
const ping = probeTool('ping', () => 'pong');

/** Each request reads from the cache all that the one before it held. */
function expectHits(requests) {
  expect(requests.length).toBeGreaterThan(1);
  expect(requests.slice(1).map(({ usage }) => usage.cache_read_input_tokens)).toEqual(
    requests.slice(0, -1).map(({ usage }) => inputTokens(usage) - usage.input_tokens),
  );
  // Only a change of effort comes after the last breakpoint.
  for (const { usage } of requests) expect(usage.input_tokens).toBeLessThan(15);
}

/** The scripted model stands in for a provider with all of the API's features. */
function onFoundry(stage) {
  const foundry = { ANTHROPIC_FOUNDRY_BASE_URL: stage.model.url, ANTHROPIC_FOUNDRY_API_KEY: 'key' };
  return { env: { ...stage.env, CLAUDE_CODE_USE_FOUNDRY: '1', ...foundry } };
}

it('is hit after a reply with more calls than the server looks back', async () => {
  const stage = await openStage({ cache: true });
  stage.model.play(Array.from({ length: 30 }, () => ({ tool: 'ping' })));
  await runTurn(await openSession(stage, { tools: [ping] }), 'Go.');
  expectHits(stage.model.requests);
});

it('is not refreshed after a reply that took longer than its life', async () => {
  const stage = await openStage({ cache: true });
  onTestFinished(() => void vi.useRealTimers());
  stage.model.play(() => (vi.setSystemTime(Date.now() + 6 * MINUTE), [{ tool: 'slow' }]));
  await runTurn(await openSession(stage, { tools: [probeTool('slow', () => sleep(300, 'done'))] }), 'Go.');
  expect(stage.model.requests).toHaveLength(2);
});

it('is hit after loading a tool on a cloud, and the thinking stays', async () => {
  const stage = await openStage({ cache: true });
  stage.model.play([thought, { tool: 'ToolSearch', input: { query: 'select:WebFetch' } }]);
  await runTurn(await openSession(stage, onFoundry(stage)), 'Go.');
  const [first, second] = stage.model.requests;
  expectHits([first, second]);
  expect(second.body.messages[1].content[0].type).toBe('thinking');
  expect(first.headers['anthropic-beta']).toContain('advanced-tool-use-2025-11-20');
});

describe('a change of effort', () => {
  const levels = ({ body }) => [body, ...body.messages].flatMap((part) => part.output_config?.effort ?? []);

  it('goes with a message, between turns or within one, and stays there after a resume', async () => {
    const stage = await openStage({ cache: true, otherwise: [thought, { text: 'Done.' }] });
    const options = { ...onFoundry(stage), tools: [ping], settings: { effort: 'high' } };
    const session = await openSession(stage, options);
    for (const text of ['one', '/effort low', 'two']) await runTurn(session, text);
    stage.model.play(() => (session.host.model.setEffort('max'), [thought, { tool: 'ping' }]));
    await runTurn(session, 'three');
    expect(stage.model.requests.at(-1).body.messages.slice(-2)).toMatchObject([
      { content: [{ type: 'tool_result' }, { type: 'text' }] },
      { role: 'system', content: [] },
    ]);
    await session.close();
    await runTurn(await openSession(stage, { ...options, resume: true }), 'four');
    expect(levels(stage.model.requests.at(-1))).toEqual(['high', 'low', 'max', 'high']);
    expectHits(stage.model.requests);
  });

  it("shares a system message with claw's instructions, and still follows words of the user", async () => {
    const stage = await openStage({ cache: true, otherwise: [thought, { text: 'Done.' }] });
    const session = await openSession(stage, { tools: [ping] });
    stage.model.play(() => {
      session.host.model.setEffort('max');
      session.host.permissions.setMode('read-only');
      return [thought, { tool: 'ping' }];
    });
    for (const text of ['one', 'two']) await runTurn(session, text);
    expect(stage.model.requests[1].body.messages.slice(2)).toMatchObject([
      { role: 'user', content: [{ type: 'tool_result' }, { type: 'text' }] },
      { role: 'system', content: [{ text: expect.stringContaining('read-only') }], output_config: { effort: 'max' } },
    ]);
    expectHits(stage.model.requests);
  });

  it('starts a new prefix after a compaction, and for the default', async () => {
    const stage = await openStage({ cache: true, otherwise: [thought, { text: 'Done.' }] });
    const session = await openSession(stage, onFoundry(stage));
    for (const text of ['a', '/effort low', 'b', 'c', '/effort max', 'd', '/compact']) await runTurn(session, text);
    expect(stage.model.requests.at(-1).usage.cache_creation_input_tokens).toBe(0);
    for (const text of ['e', '/effort low', 'f', '/effort default', 'g']) await runTurn(session, text);
    expect(stage.model.requests.slice(-3).map(levels)).toEqual([['max'], ['max', 'low'], []]);
  });

  it.each([
    ['a gateway that takes no such message', () => ({ settings: { effortMessages: false } })],
    ['an older model', (stage) => ({ ...onFoundry(stage), settings: { model: 'claude-opus-4-8' } })],
  ])('is a field of the request for %s', async (_, options) => {
    const stage = await openStage({ otherwise: [thought, { text: 'Done.' }] });
    const session = await openSession(stage, options(stage));
    for (const text of ['one', '/effort low', 'two']) await runTurn(session, text);
    const { body } = stage.model.requests[1];
    expect(body.output_config).toEqual({ effort: 'low' });
    expect(body.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
    expect(body.messages[1].content[0].type).toBe('thinking');
  });

  it('reaches a fallback model that takes no such message', async () => {
    const stage = await openStage();
    const settings = { fallbackModel: 'claude-opus-4-8', maxRetries: 0 };
    const session = await openSession(stage, { ...onFoundry(stage), settings });
    stage.model.play('Done.', { status: 529, message: 'Overloaded' });
    for (const text of ['one', '/effort low', 'two']) await runTurn(session, text);
    expect(stage.model.requests[2].body).toMatchObject({ output_config: { effort: 'low' }, messages: [{}, {}, {}] });
  });
});

describe('a subagent', () => {
  const agent = (subagent_type) => ({ tool: 'Agent', input: { description: 'task', prompt: 'Look.', subagent_type } });

  it.each(['general', 'explore'])("of the type %s starts from its parent's tools and project prompt", async (type) => {
    const stage = await openStage({ cache: true });
    stage.write('CLAUDE.md', 'A rule. '.repeat(2000));
    stage.model.play([agent(type)], [{ tool: 'write_file', input: { path: 'made', content: 'x' } }]);
    await runTurn(await openSession(stage, onFoundry(stage)), 'Go.');
    const [before, first, , after] = stage.model.requests;
    expect(first.usage.cache_read_input_tokens).toBeGreaterThan(5000);
    expect(first.usage.cache_creation_input_tokens).toBeLessThan(600);
    expectHits([before, after]);
    expect(stage.exists('made')).toBe(type === 'general');
    expect(first.body.system.at(-1).text.includes('write_file is not available')).toBe(type === 'explore');
  });

  async function runFor(minutes: number, options = {}) {
    const stage = await openStage({ cache: true });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const refreshes = () => stage.model.requests.filter(({ body }) => body.max_tokens === 0);
    async function work() {
      for (let passed = 0; passed < minutes; passed += 4.6) {
        const expected = session.host.conversation.status().requests + 2;
        await vi.advanceTimersByTimeAsync(4.6 * MINUTE);
        if (options.isRefreshed && passed < 12 * 4.5)
          await vi.waitUntil(() => session.host.conversation.status().requests >= expected, 20_000);
      }
      return 'Worked.';
    }
    const tools = [probeTool('work', work, { timeoutMs: 0 })];
    const session = await openSession(stage, { tools, settings: options.settings });
    stage.model.play([agent('general')], [{ tool: 'work' }]);
    const { end } = await runTurn(session, 'Go.');
    return { end, refreshes: refreshes(), requests: stage.model.requests };
  }

  it("that runs past the cache's life leaves its parent's entry warm, at the price of reads", async () => {
    const { end, refreshes, requests } = await runFor(13, { isRefreshed: true });
    expectHits([requests[0], requests.at(-1)]);
    expect(refreshes.map(({ usage }) => usage.cache_creation_input_tokens)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(end.requests).toBe(4);
    const read = requests.reduce((sum, { usage }) => sum + usage.cache_read_input_tokens, 0);
    expect(end.usage.cache_read_input_tokens).toBe(read);
  });

  it('is not refreshed for ever, nor for a model that cannot be', async () => {
    const long = await runFor(70, { isRefreshed: true });
    expect(long.refreshes).toHaveLength(24);
    expect((await runFor(5, { settings: { model: 'claude-haiku-4-5' } })).refreshes).toEqual([]);
  });
});
