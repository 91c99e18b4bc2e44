import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { retryDelayMs } from '../../../src/host/model/retry-policy.ts';
import { Watchdog } from '../../../src/host/model/watchdog.ts';
import { clientWith, replyEvents, sendEvents, serve } from './support.ts';

/** How long claw waits in all before it gives up, in seconds. */
function patience(kind, hasAnswered) {
  const state = { failures: [], maxRetries: undefined, hasFallback: false, hasAnswered };
  for (let waited = 0; ;) {
    state.failures.push(kind);
    const delayMs = retryDelayMs({ kind }, state);
    if (delayMs === undefined) return waited / 1000;
    waited += delayMs;
  }
}

it.each([
  ['busy', false, 240, 360],
  ['unreachable', true, 240, 360],
  ['unreachable', false, 1, 2],
  ['error', true, 20, 35],
  ['network', true, 20, 35],
])('a failure of the kind %s (answered before: %s) is waited out for %i to %i s', (kind, hasAnswered, least, most) => {
  expect(patience(kind, hasAnswered)).toBeGreaterThan(least);
  expect(patience(kind, hasAnswered)).toBeLessThan(most);
});

it('waits for a server that has answered before and is gone for now', async () => {
  const { url, port, server } = await serve((response) => sendEvents(response, replyEvents('Back.')));
  const { ask, stream } = clientWith({ settings: { baseUrl: url } });
  await ask();
  server.close().closeAllConnections();
  const events = [];
  for await (const event of stream()) {
    if (events.push(event) === 3) server.listen(port, '127.0.0.1');
  }
  expect(events[2]).toMatchObject({ type: 'retry', maxAttempts: 17, reason: expect.stringContaining('ECONNREFUSED') });
  expect(events.at(-1).reply.content).toEqual([{ type: 'text', text: 'Back.' }]);
});

describe('a silent stream', () => {
  function watch() {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const errors = [];
    const watchdog = new Watchdog(300_000, (error) => {
      errors.push(error.message);
      watchdog.stop();
    });
    return { errors, watchdog };
  }

  it('gets its full time', () => {
    const { errors } = watch();
    vi.advanceTimersByTime(295_000);
    expect(errors).toEqual([]);
    vi.advanceTimersByTime(10_000);
    expect(errors).toEqual(['The server sent nothing for 300 s']);
  });

  it.each([
    [false, ['The connection was lost while this machine slept']],
    [true, []],
  ])('gets seconds after a sleep (shows life: %s)', (showsLife, expected) => {
    const { errors, watchdog } = watch();
    vi.setSystemTime(Date.now() + 3_600_000);
    vi.advanceTimersByTime(3000);
    if (showsLife) watchdog.restart();
    vi.advanceTimersByTime(15_000);
    expect(errors).toEqual(expected);
  });
});

describe("each vendor's error", () => {
  const answer = async (status, body, settings = {}) => {
    const server = await serve((response) => response.writeHead(status).end(JSON.stringify(body)));
    return {
      ...server,
      ...clientWith({ env: { ANTHROPIC_API_KEY: 'key' }, settings: { baseUrl: server.url, ...settings } }),
    };
  };

  it.each([
    [400, { message: "data retention mode 'default' is not available for this model" }],
    [
      403,
      [
        {
          error: {
            code: 403,
            message: "Access to this model requires data sharing to be enabled for publisher 'anthropic'.",
          },
        },
      ],
    ],
    [403, { message: 'anthropic.claude-opus-5-6 is not available for this account.' }],
  ])('%i %j is about the model, and brings in the fallback', async (status, body) => {
    await expect((await answer(status, body)).ask()).rejects.toThrow(/Choose a model other than claude-opus-5-6/);
    const { ask, requests } = await answer(status, body, { fallbackModel: 'sonnet' });
    await expect(ask()).rejects.toThrow('other than claude-sonnet-5-6');
    expect(requests).toHaveLength(2);
  });

  it.each([
    [429, { error: { message: 'You exceeded your current quota.', code: 'insufficient_quota' } }, /current quota\.$/],
    [400, { error: { message: 'API key not valid. Please pass a valid API key.' } }, /Check ANTHROPIC_API_KEY/],
    [
      400,
      { error: { message: 'Provider returned error', metadata: { raw: 'bad field' } } },
      /returned error: bad field/,
    ],
    [429, { error: { message: 'No balance', type: 'exceeded_current_quota_error' } }, /No balance\.$/],
    [
      429,
      { error: { message: 'Quota', details: [{ violations: [{ quotaId: 'GenerateRequestsPerDay' }] }] } },
      /Quota\.$/,
    ],
    [413, { error: { message: 'Request too large for model m on tokens per minute (TPM)' } }, /Run \/compact/],
    [402, { error: { message: 'This needs more credits, or fewer max_tokens' } }, /"maxOutputTokens"/],
    [422, { detail: [{ msg: 'Extra inputs are not permitted' }] }, /Extra inputs/],
  ])('%i %j fails at once, in its own words', async (status, body, message) => {
    const { ask, requests } = await answer(status, body);
    // A request to Claude has options, and would be tried once without them.
    await expect(ask({ model: 'qwen3' })).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
  });

  it("is waited out for as long as Google's body says", async () => {
    const { stream } = await answer(429, { error: { message: 'Slow down', details: [{ retryDelay: '7s' }] } });
    expect((await stream().next()).value).toMatchObject({ type: 'retry', delayMs: 7000 });
  });
});
