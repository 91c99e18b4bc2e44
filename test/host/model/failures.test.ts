import { describe, expect, it } from 'vitest';
import { ContextOverflowError, StalePrefixError } from '../../../src/host/model/contract.ts';
import { clientWith, replyEvents, scripted, serve, sse, user } from './support.ts';

const soon = { 'retry-after-ms': '1' };
const overloaded = { status: 529, message: 'Overloaded', headers: soon };

describe('a retry', () => {
  it.each([408, 409, 429, 500, 503, 529])('follows status %i', async (status) => {
    const { model, ask } = await scripted();
    model.play({ status, message: 'Not now', headers: soon });
    const { retries, reply } = await ask();
    const reason = expect.stringContaining(`answered ${status}: Not now`);
    expect(retries).toEqual([
      { type: 'retry', attempt: 1, maxAttempts: status === 500 ? 7 : 17, delayMs: 1, reason, status },
    ]);
    expect(reply.content).toEqual([{ type: 'text', text: 'Done.' }]);
  });

  it.each(['error', 'drop', 'end', 'stall'])('follows a stream that breaks with %s', async (fault) => {
    const { model, ask } = await scripted({ settings: fault === 'stall' ? { streamIdleTimeoutMs: 300 } : {} });
    model.play({ blocks: [{ text: 'half' }], fault });
    const { retries, reply } = await ask();
    expect(retries).not.toEqual([]);
    expect(reply.content).toEqual([{ type: 'text', text: 'Done.' }]);
  });

  it('is bounded', async () => {
    const { model, ask } = await scripted({ otherwise: overloaded, settings: { maxRetries: 3 } });
    await expect(ask()).rejects.toThrow(/answered 529: Overloaded\. Gave up after 4 attempts\. Try again later/);
    expect(model.requests).toHaveLength(4);
  });

  it.each(['3600', new Date(Date.now() + 7_200_000).toUTCString()])(
    'does not wait for retry-after %s',
    async (after) => {
      const { ask } = await scripted({
        otherwise: { status: 429, message: 'Quota', headers: { 'retry-after': after } },
      });
      await expect(ask()).rejects.toThrow(/asks for a wait of \d+ minutes/);
    },
  );

  it('is not made when the server forbids it', async () => {
    const headers = { 'x-should-retry': 'false' };
    const { model, ask } = await scripted({ otherwise: { status: 429, message: 'Spend limit', headers } });
    await expect(ask()).rejects.toThrow('Spend limit');
    expect(model.requests).toHaveLength(1);
  });

  it('does not count a slow reader as a silent server', async () => {
    const { model, stream } = await scripted({ settings: { streamIdleTimeoutMs: 1000 } });
    model.play({ blocks: [{ text: ['a', 'b'] }], delayMs: 20 });
    const types = [];
    for await (const { type } of stream()) {
      if (types.push(type) === 1) await new Promise((resolve) => setTimeout(resolve, 1100));
    }
    expect(types).not.toContain('retry');
  });
});

describe('an abort throws its reason', () => {
  it.each([
    ['in a stream', { blocks: [{ text: 'half' }], fault: 'stall' }],
    ['in the wait for a retry', { status: 429, message: 'Wait', headers: { 'retry-after': '50' } }],
  ])('%s', async (_, step) => {
    const { stream } = await scripted({ otherwise: step });
    const controller = new AbortController();
    const events = stream({}, controller.signal);
    await events.next();
    const rest = Array.fromAsync(events);
    controller.abort('stop');
    await expect(rest).rejects.toBe('stop');
  });

  it('before the headers, and closes the socket', async () => {
    const controller = new AbortController();
    const server = await serve(() => controller.abort('stop'));
    await expect(clientWith({ settings: { baseUrl: server.url } }).ask({}, controller.signal)).rejects.toBe('stop');
    await expect.poll(() => server.requests[0].socket.destroyed).toBe(true);
  });
});

describe('a failure that retrying cannot mend', () => {
  it.each([
    [400, 'tools.0: bad schema', /answered 400: tools\.0: bad schema\.$/],
    [401, 'invalid key', /invalid key\. Check ANTHROPIC_API_KEY\./],
    [404, 'model: claude-opus-5-6', /a model other than claude-opus-5-6 with --model/],
    [400, 'This model needs data retention to be enabled', /data retention to be enabled\. Choose a model other than/],
  ])('%i %s fails at once', async (status, message, expected) => {
    const { model, ask } = await scripted({ otherwise: { status, message } });
    await expect(ask()).rejects.toThrow(expected);
    expect(model.requests).toHaveLength(1);
  });

  it('includes a spend limit, although its status is 429', async () => {
    const error = { message: 'Limit reached', details: { error_code: 'enforced_spend_limit_reached' } };
    const { url, requests } = await serve((response) => response.writeHead(429).end(JSON.stringify({ error })));
    await expect(clientWith({ settings: { baseUrl: url } }).ask()).rejects.toThrow('Limit reached');
    expect(requests).toHaveLength(1);
  });

  it('names an address where nothing listens', async () => {
    const { url, server } = await serve(() => {});
    server.close();
    const { ask } = clientWith({ settings: { baseUrl: url, maxRetries: 0 } });
    await expect(ask()).rejects.toThrow(/connection to 127\.0\.0\.1:\d+ failed: .*ECONNREFUSED.*server is running/);
  });

  it('names a server that is not a Messages server', async () => {
    const { url } = await serve((response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'));
    await expect(clientWith({ settings: { baseUrl: url } }).ask()).rejects.toThrow('a web page in place of an event');
  });

  it("shortens a proxy's error page", async () => {
    const { url } = await serve((response) => response.writeHead(400).end('<p>\nBad '.repeat(1e6)));
    const error = await clientWith({ settings: { baseUrl: url } })
      .ask()
      .catch((thrown) => thrown);
    expect(error.message).toMatch(/^\S+ answered 400: <p> Bad .{100,700}$/);
  });
});

it.each([
  [400, { error: { message: 'prompt is too long: 210000 tokens > 200000 maximum' } }, 200_000],
  [400, { error: { message: 'input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000' } }, 200_000],
  [400, { message: 'prompt is too long: 210,000 tokens > 200,000 maximum' }, 200_000],
  [400, { message: 'The maximum context length is 128k tokens' }, undefined],
  [400, { message: 'Input is too long for requested model.' }, undefined],
  [400, { error: { message: 'the request exceeds the available context size', n_ctx: 8192 } }, 8192],
  [400, { error: { message: 'request (9000 tokens) exceeds the available context size (4096 tokens)' } }, 4096],
  [400, { message: "This model's maximum context length is 32768 tokens." }, 32_768],
  [
    400,
    { message: 'The input token count (2845475) exceeds the maximum number of tokens allowed (1048576).' },
    1_048_576,
  ],
  [400, { message: "This model's maximum prompt length is 131072 but the request contains 140000 tokens." }, 131_072],
  [400, { message: 'Your request exceeded model token limit: 262144' }, 262_144],
  [400, { message: 'invalid params, context window exceeds limit' }, undefined],
  [500, { error: 'the input length exceeds the context length' }, undefined],
  [400, { error: { message: 'Less, please', details: { error_code: 'document_text_limit_exceeded' } } }, undefined],
  [400, { error: 'Context size has been exceeded.' }, undefined],
  [400, { error: 'Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)' }, 7424],
  [400, { error: 'The model is loaded with context length of only 32768 tokens' }, 32_768],
  [400, { message: 'Please reduce the length of the messages. Current length is 90000 while limit is 65536' }, 65_536],
  [413, { error: { message: 'Request is 40 > 32 MB' } }, undefined],
])('%i %j is an overflow', async (status, body, window) => {
  const { url } = await serve((response) => response.writeHead(status).end(JSON.stringify(body)));
  const error = await clientWith({ settings: { baseUrl: url } })
    .ask()
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ContextOverflowError);
  expect(error.window).toBe(window);
});

it('names the setting for a server that allows only shorter replies', async () => {
  const { model, ask } = await scripted();
  model.play({ status: 400, message: 'max_tokens: 64000 > 8192, which is the maximum allowed' });
  await expect(ask()).rejects.toThrow('"maxOutputTokens"');
});

describe('the fallback model', () => {
  const modelsAsked = (model) => model.requests.map(({ body }) => body.model.split('-')[1]);

  it('takes one request from a model that stays overloaded, at its own price', async () => {
    const { model, ask } = await scripted({ settings: { fallbackModel: 'sonnet' } });
    model.play(overloaded, overloaded, overloaded, { blocks: [], usage: { input_tokens: 1e6, output_tokens: 0 } });
    const { retries, reply } = await ask();
    expect(retries.at(-1).reason).toContain('Switching to claude-sonnet-5-6');
    expect(reply.costUsd).toBe(2);
    await ask();
    expect(modelsAsked(model)).toEqual(['opus', 'opus', 'opus', 'sonnet', 'opus']);
  });

  it('takes over from a missing model at once, and only once', async () => {
    const { model, ask } = await scripted({
      otherwise: { status: 404, message: 'No' },
      settings: { fallbackModel: 'haiku' },
    });
    await expect(ask()).rejects.toThrow('other than claude-haiku-5-5');
    expect(modelsAsked(model)).toEqual(['opus', 'haiku']);
  });
});

it('tells the caller when the server refuses old thinking', async () => {
  const { ask } = await scripted();
  const foreign = { type: 'thinking', thinking: 'old', signature: 'from elsewhere' };
  const messages = [user('a'), { role: 'assistant', content: [foreign] }, user('c')];
  await expect(ask({ messages })).rejects.toBeInstanceOf(StalePrefixError);
});

it.each([
  ['bare', 'event: error\ndata: {"code":400,"message":"Bad grammar","type":"invalid_request"}', /400: Bad grammar/],
  ['untyped', 'data: {"error":{"message":"Budget is spent","type":"None","code":"402"}}', /402: Budget is spent/],
  ['as text', 'data: {"error":"Out of memory"}', /broke off: Out of memory/],
])('reports an error that a stream sends %s', async (_, event, message) => {
  const { url } = await serve((response) => response.end(`${sse(replyEvents('').slice(0, 1))}${event}\n\n`));
  await expect(clientWith({ settings: { baseUrl: url, maxRetries: 0 } }).ask()).rejects.toThrow(message);
});
