import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BUILT_IN_PROVIDERS } from '../../../src/host/routes/built-in-providers.ts';
import { ContextOverflowError } from '../../../src/host/model/contract.ts';
import { catalogEntry, catalogListings } from '../../../src/host/model/listings/catalog.ts';
import { findProvider } from '../../../src/host/routes/named-provider.ts';
import { clientWith, scripted, sendChat, serve, serveChat, user } from './support.ts';

const gateway = { baseUrl: 'http://gateway.test' };
const lab = (url, more = {}) => ({ providers: { lab: { api: 'openai-chat', baseUrl: `${url}/v1`, ...more } } });
const posts = ({ requests }) => requests.filter(({ url }) => url.endsWith('/chat/completions'));

describe('a name', () => {
  it.each([
    ['openai/gpt-5.5', {}, {}, 'openai', 'gpt-5.5'],
    [' OpenAI/gpt-5.5', {}, {}, 'openai', 'gpt-5.5'],
    ['openrouter/openai/gpt-5.5', {}, {}, 'openrouter', 'openai/gpt-5.5'],
    ['anthropic/sonnet', {}, {}, 'anthropic', 'claude-sonnet-5-6'],
    ['openai/gpt-5.5', { OPENAI_API_KEY: 'key' }, gateway, 'gateway', 'openai/gpt-5.5'],
    ['anthropic/claude-sonnet-4.6', {}, gateway, 'gateway', 'anthropic/claude-sonnet-4.6'],
    ['meta/llama', {}, gateway, 'gateway', 'meta/llama'],
    ['openai/gpt-5.5', { OPENAI_BASE_URL: 'http://other.test/v1' }, gateway, 'openai', 'gpt-5.5'],
    ['openai/gpt-5.5', {}, { ...gateway, providers: { openai: {} } }, 'openai', 'gpt-5.5'],
    ['lab/a/b', {}, { ...gateway, ...lab('http://lab.test') }, 'lab', 'a/b'],
    ['arn:aws:bedrock:profile/abc', { CLAUDE_CODE_USE_BEDROCK: '1' }, {}, 'bedrock', 'arn:aws:bedrock:profile/abc'],
  ])('%s with %j and %j leads to %s', (model, env, settings, provider, name) => {
    const { client } = clientWith({ env, settings });
    const info = client.describe(model);
    expect(info).toMatchObject({ provider, name });
    expect(client.describe(info.id)).toEqual(info);
  });

  it('leaves a gateway once its provider has a stored key', async () => {
    const { client } = clientWith({ settings: gateway });
    expect(client.describe('groq/x').provider).toBe('gateway');
    await client.storeKey('groq', 'key');
    expect(client.describe('groq/x').provider).toBe('groq');
  });

  it("that is no Claude model's is not sent to the Claude API", async () => {
    const { ask } = clientWith({ env: { ANTHROPIC_API_KEY: 'key', HTTPS_PROXY: 'socks://refused' } });
    await expect(ask({ model: 'gpt-5.5' })).rejects.toThrow('write provider/model');
  });

  it("that a gateway lacks is told from its provider's", async () => {
    const { ask } = await scripted({ otherwise: { status: 404, message: 'No such model' } });
    await expect(ask({ model: 'openai/gpt-5.5' })).rejects.toThrow('"providers": {"openai":{}}');
  });
});

it.each([
  ['haiku', 'opus', {}, 'haiku'],
  ['haiku', 'openai/gpt-5.5', { ANTHROPIC_API_KEY: 'key' }, 'openai/gpt-5.5'],
  ['haiku', 'openai/gpt-5.5', {}, 'openai/gpt-5.5'],
  ['haiku', 'ollama/m', { ANTHROPIC_API_KEY: 'key' }, 'ollama/m'],
  ['anthropic/haiku', 'ollama/m', { ANTHROPIC_API_KEY: 'key' }, 'anthropic/haiku'],
  ['gpt-5.4-mini', 'openai/gpt-5.5', {}, 'openai/gpt-5.4-mini'],
])('work for %s, from %s with %j, goes to %s', (wanted, from, env, expected) => {
  expect(clientWith({ env }).client.delegate(wanted, from)).toBe(expected);
});

it.each([
  ['ollama', { OLLAMA_HOST: '0.0.0.0' }, 'http://127.0.0.1:11434/v1'],
  ['ollama', { OLLAMA_HOST: ' box:80 ' }, 'http://box/v1'],
  ['ollama', { OLLAMA_HOST: ':9000' }, 'http://127.0.0.1:9000/v1'],
  ['ollama', { OLLAMA_HOST: 'https://box/' }, 'https://box/v1'],
  ['openai', { OPENAI_BASE_URL: 'https://box/v1/responses/' }, 'https://box/v1'],
  ['google', { GOOGLE_GEMINI_BASE_URL: 'https://box' }, 'https://box/v1beta'],
  ['google', { GOOGLE_GEMINI_BASE_URL: 'https://box/v1/' }, 'https://box/v1'],
])('%s with %j is at %s', (name, env, baseUrl) => {
  expect(findProvider(name, env, {}).baseUrl).toBe(baseUrl);
});

it.each([
  ['lab/m', {}, { providers: { lab: { api: 'gemini' } } }, 'needs both "api" and "baseUrl"'],
  ['openai/m', { OPENAI_BASE_URL: 'api.example.test' }, {}, 'OPENAI_BASE_URL is not an address'],
  ['openai/gpt-5.5', {}, {}, 'Set OPENAI_API_KEY, or store a key with "claw login openai"'],
  ['lab/m', {}, lab('http://lab.test', { apiKeyEnv: 'LAB_KEY' }), 'Set LAB_KEY'],
])('%s with %j and %j says what is missing', async (model, env, settings, message) => {
  await expect(clientWith({ env, settings }).ask({ model })).rejects.toThrow(message);
});

it('has the same address for each hosted provider as the catalog', async () => {
  for (const [name, { isLocal, baseUrl }] of BUILT_IN_PROVIDERS) {
    const provider = findProvider(name, {}, {});
    const listings = await catalogListings(provider);
    expect(listings.length > 0, name).toBe(!isLocal);
    for (const listing of listings) {
      const entry = await catalogEntry(provider, listing.name);
      expect(entry.baseUrl.replace(/\/v1$/, '')).toBe(baseUrl.replace(/\/v1$/, ''));
    }
  }
});

describe('a key', () => {
  const others = {
    ANTHROPIC_API_KEY: 'other-1',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Team: other-2',
    OPENAI_API_KEY: 'other-3',
  };

  it.each(['anthropic', 'openai-chat', 'openai-responses', 'gemini'])(
    'of another provider never goes to a server of %s',
    async (api) => {
      const server = await serve((response) => response.writeHead(400).end('No'));
      const settings = lab(server.url, { api, apiKeyEnv: 'LAB_KEY', headers: { 'X-Own': 'own' } });
      await expect(
        clientWith({ env: { ...others, LAB_KEY: 'lab-key' }, settings }).ask({ model: 'lab/m' }),
      ).rejects.toThrow('No');
      expect(server.requests).toHaveLength(2);
      for (const { headers } of server.requests) {
        expect(JSON.stringify(headers)).not.toMatch(/other-|unused/);
        expect(headers['x-goog-api-key'] ?? headers.authorization).toMatch(/^(Bearer )?lab-key$/);
        expect(headers['x-own']).toBe('own');
      }
    },
  );

  it('that is stored goes only to the server that it was stored for', async () => {
    const [first, second] = [await serveChat(), await serveChat()];
    const { client, ask, workspace } = clientWith({ settings: lab(first.url) });
    await client.storeKey('lab', ' "stored"\r\n');
    await ask({ model: 'lab/m' });
    await clientWith({ settings: lab(second.url), home: workspace.home }).ask({ model: 'lab/m' });
    expect([first, second].map((server) => posts(server)[0].headers.authorization)).toEqual([
      'Bearer stored',
      undefined,
    ]);
  });
});

describe("a model's window and price", () => {
  const lookedUp = async (options, model) => {
    const { client } = clientWith(options);
    await client.prepare(model);
    return client.describe(model);
  };

  it('come from the catalog', async () => {
    const info = await lookedUp({}, 'openai/gpt-5.5');
    expect(info).toMatchObject({ contextWindow: 272_000, reasons: true, writesPatches: true, price: { input: 5 } });
    expect(await lookedUp({}, 'openrouter/anthropic/claude-sonnet-5.5')).toMatchObject({
      api: 'anthropic',
      defersTools: true,
    });
  });

  it.each([
    [{ meta: { n_ctx: 8192, n_ctx_train: 32_768 } }, { contextWindow: 8192, price: undefined }],
    [
      { max_model_len: 40_960, pricing: 'ask us' },
      { contextWindow: 40_960, isWindowAssumed: false },
    ],
    [
      {
        context_length: 65_536,
        pricing: { prompt: '0.0000003', completion: '0.0000012' },
        supported_parameters: ['tools'],
      },
      { contextWindow: 65_536, price: { input: 0.3, output: 1.2, cacheRead: 0.3 }, reasons: false },
    ],
    [{ pricing: { prompt: '-1', completion: '-1' } }, { isWindowAssumed: true, price: undefined, reasons: undefined }],
  ])("come from a server's list that has %j", async (fields, expected) => {
    const { url } = await serveChat({ '/v1/models': { data: [{ id: 'm', ...fields }] } });
    expect(await lookedUp({ settings: lab(url) }, 'lab/m')).toMatchObject(expected);
  });

  it('are unknown where nothing names them, and come from the settings first', async () => {
    const { url } = await serveChat();
    const models = { priced: { contextWindow: 9000, price: { input: 2, output: 10 } } };
    const { ask, client } = clientWith({ settings: lab(url, { models }) });
    expect((await ask({ model: 'lab/m' })).reply).toMatchObject({ model: 'lab/m', provider: 'lab', costUsd: null });
    expect((await ask({ model: 'lab/priced' })).reply.costUsd).toBeCloseTo(0.003);
    expect(['lab/m', 'lab/priced'].map((model) => client.describe(model).isWindowAssumed)).toEqual([true, false]);
  });

  it('give way to what OpenRouter says that it charged', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100, cost: 0.5, is_byok: false };
    const { url } = await serve((response) => sendChat(response, 'Done.', usage));
    const { ask } = clientWith({ env: { OPENROUTER_BASE_URL: `${url}/v1` } });
    expect((await ask({ model: 'openrouter/openai/gpt-5.5' })).reply.costUsd).toBe(0.5);
  });

  it('come from Ollama once it has loaded the model, and a prompt that it would cut is not sent', async () => {
    const server = await serveChat({
      '/api/show': { capabilities: ['completion', 'tools'] },
      '/api/generate': { done: true },
      '/api/ps': { models: [{ name: 'm:latest', context_length: 4096 }] },
    });
    // A proxy could not reach it.
    const { ask } = clientWith({ env: { OLLAMA_HOST: server.url, HTTP_PROXY: 'http://127.0.0.1:1' } });
    await ask({ model: 'ollama/m', effort: 'high' });
    const body = JSON.parse(posts(server)[0].body);
    expect(body).toMatchObject({ model: 'm', max_tokens: 1365 });
    expect(body).not.toHaveProperty('reasoning_effort');
    await expect(ask({ model: 'ollama/m', messages: [user('word '.repeat(4000))] })).rejects.toThrow(
      ContextOverflowError,
    );
    expect(posts(server)).toHaveLength(1);
  });
});

it("uses Mistral's own dialect of Chat Completions, with ids that it takes", async () => {
  const server = await serveChat();
  const call = { type: 'tool_use', id: 'toolu_0123456789', name: 'bash', input: {} };
  const result = { type: 'tool_result', tool_use_id: call.id, content: [{ type: 'text', text: 'ok' }] };
  const messages = [user('a'), { role: 'assistant', content: [call] }, { role: 'user', content: [result] }];
  await clientWith({ env: { MISTRAL_BASE_URL: `${server.url}/v1` } }).ask({
    model: 'mistral/codestral-latest',
    messages,
  });
  const body = JSON.parse(posts(server)[0].body);
  expect(body).not.toHaveProperty('stream_options');
  expect(body.messages[1].tool_calls[0].id).toMatch(/^[a-z\d]{9}$/);
  expect(body.messages[2].tool_call_id).toBe(body.messages[1].tool_calls[0].id);
});

describe('a server of another protocol is named, with the setting', () => {
  it('when it answers in that protocol', async () => {
    const { url, requests } = await serve((response) => sendChat(response));
    const setting = `"providers": {"custom":{"api":"openai-chat","baseUrl":"${url}/v1"}}`;
    await expect(clientWith({ settings: { baseUrl: url } }).ask()).rejects.toThrow(
      `Chat Completions API. Put ${setting}`,
    );
    expect(requests).toHaveLength(1);
  });

  it('when it lacks the path', async () => {
    const { url } = await serveChat();
    await expect(clientWith({ settings: { baseUrl: url } }).ask()).rejects.toThrow(
      /404.*speaks OpenAI's Chat Completions/,
    );
    const { ask } = clientWith({ env: { OPENAI_BASE_URL: `${url}/v1` } });
    await expect(ask({ model: 'openai/gpt-5.5' })).rejects.toThrow('{"openai":{"api":"openai-chat"');
  });

  it('when only the version is missing from its address', async () => {
    const { url } = await serveChat();
    const { ask } = clientWith({ settings: lab(url, { baseUrl: url }) });
    await expect(ask({ model: 'lab/m' })).rejects.toThrow(`"baseUrl":"${url}/v1"`);
  });

  it("when it is Gemini's", async () => {
    const { url } = await serve((response, request) =>
      response.writeHead(request.url === '/v1beta/models' ? 403 : 404).end(),
    );
    await expect(clientWith({ settings: lab(url) }).ask({ model: 'lab/m' })).rejects.toThrow('"api":"gemini"');
  });

  it('when a Messages server is sent chat', async () => {
    const { model } = await scripted();
    await expect(clientWith({ settings: lab(model.url) }).ask({ model: 'lab/m' })).rejects.toThrow('"api":"anthropic"');
  });
});

describe('what a server refuses by name is avoided from then on', () => {
  const call = { type: 'tool_use', id: 'c', name: 'bash', input: {} };
  const result = { type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'ok' }] };
  const messages = [
    user('a'),
    { role: 'assistant', content: [call] },
    { role: 'user', content: [result, ...user('b').content] },
  ];
  const roles = (body) => body.messages.map(({ role }) => role).join();

  it.each([
    [
      413,
      'Request too large for model `m` on tokens per minute (TPM): Limit 8000',
      (body) => body.max_completion_tokens,
    ],
    [
      400,
      "'max_tokens' is too large. This model's maximum context length is 8192",
      (body) => body.max_completion_tokens,
    ],
    [
      400,
      'thinking is enabled but reasoning_content is missing in message 1',
      (body) => !body.messages[1].reasoning_content,
    ],
    [400, "Unexpected role 'user' after role 'tool'", (body) => roles(body).includes('tool,user')],
    [400, '"m" does not support thinking', (body) => body.reasoning_effort],
    [422, 'stream_options: Extra inputs are not permitted', (body) => body.stream_options],
  ])('%i %s', async (status, message, isRefused) => {
    const server = await serve((response, { body }) =>
      body && !isRefused(JSON.parse(body))
        ? sendChat(response)
        : response.writeHead(status).end(JSON.stringify({ error: { message } })),
    );
    const { ask } = clientWith({ settings: lab(server.url) });
    for (const count of [2, 3]) {
      expect((await ask({ model: 'lab/m', messages, effort: 'high' })).retries).toEqual([]);
      expect(posts(server)).toHaveLength(count);
    }
  });

  it.each([
    ['gpt-5.5', 'Your organization must be verified to generate reasoning summaries.', '"summary"'],
    ['tuned', 'Encrypted content is not supported with this model.', '"include"'],
  ])('on Responses, for %s: %s', async (name, message, field) => {
    const server = await serve((response) => response.writeHead(400).end(JSON.stringify({ error: { message } })));
    await expect(clientWith({ env: { OPENAI_BASE_URL: server.url } }).ask({ model: `openai/${name}` })).rejects.toThrow(
      message,
    );
    const bodies = server.requests.map(({ body }) => body).filter(Boolean);
    expect(bodies.map((body) => body.includes(field))).toEqual([true, false]);
  });
});

it('neither compacts nor shrinks the first model for a fallback with a small window', async () => {
  const small = await serve((response) => response.writeHead(400).end('The maximum context length is 16384 tokens'));
  const settings = { ...lab(small.url), fallbackModel: 'lab/m' };
  const { ask, client } = await scripted({ settings, otherwise: { status: 404, message: 'No such model' } });
  const error = await ask().catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(ContextOverflowError);
  expect(error.message).toContain('too long for the fallback model');
  expect(['opus', 'lab/m'].map((model) => client.describe(model).contextWindow)).toEqual([1_000_000, 16_384]);
});

it('goes to a fallback at another server when the first cannot be reached', async () => {
  const { url, server } = await serveChat();
  server.close();
  const { ask } = await scripted({ settings: { ...lab(url), fallbackModel: 'haiku', maxRetries: 0 } });
  expect((await ask({ model: 'lab/m' })).reply.provider).toBe('gateway');
});

it("follows a local server's window through a restart, and keeps it while the server is away", async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const paths = {};
  const { client } = clientWith({ env: { VLLM_BASE_URL: (await serveChat(paths)).url } });
  const windows = [];
  for (const size of [8192, undefined, 65_536]) {
    paths['/v1/models'] = size && { data: [{ id: 'm', max_model_len: size }] };
    await client.prepare('vllm/m');
    windows.push(client.describe('vllm/m').contextWindow);
    vi.setSystemTime(Date.now() + 60_000);
  }
  expect(windows).toEqual([8192, 8192, 65_536]);
});
