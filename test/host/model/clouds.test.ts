import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratchDir } from '../../support/stage.ts';
import { chunk, frame, sendFrames } from './aws-frames.ts';
import { clientWith, replyEvents, sendEvents, serve, user } from './support.ts';

const deferring = { defersTools: true, tools: [{ name: 'search', description: '', input_schema: { type: 'object' } }] };

describe('Bedrock', () => {
  const keys = { AWS_ACCESS_KEY_ID: 'AKIDTEST', AWS_SECRET_ACCESS_KEY: 'secret', AWS_SESSION_TOKEN: 'session' };
  async function bedrock(
    env,
    { handle = (response) => sendFrames(response, replyEvents('hi').map(chunk)), home } = {},
  ) {
    const server = await serve(handle);
    const base = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1', ANTHROPIC_BEDROCK_BASE_URL: server.url };
    return { ...server, ...clientWith({ home, env: { ...base, ANTHROPIC_API_KEY: 'not-for-aws', ...env } }) };
  }

  it('signs the request and reads the binary stream', async () => {
    const { ask, requests } = await bedrock(keys);
    const { reply } = await ask();
    expect(reply).toMatchObject({ content: [{ text: 'hi' }], costUsd: (5 * 4 + 2 * 20) / 1e6 });
    const [{ url, headers, body }] = requests;
    expect(url).toBe('/model/eu.anthropic.claude-opus-5-6/invoke-with-response-stream');
    expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=AKIDTEST\/\d+\/eu-west-1\/bedrock\//);
    expect(headers['x-amz-security-token']).toBe('session');
    expect(JSON.stringify(headers)).not.toContain('not-for-aws');
    expect(JSON.parse(body)).toMatchObject({ anthropic_version: '2026-10-21' });
  });

  it('takes an API key, and gives an older model the older API', async () => {
    const { ask, requests } = await bedrock({ AWS_BEARER_TOKEN_BEDROCK: 'bedrock-key' });
    await ask({ model: 'claude-haiku-4-5' });
    expect(requests[0].headers.authorization).toBe('Bearer bedrock-key');
    expect(JSON.parse(requests[0].body).anthropic_version).toBe('bedrock-2023-05-31');
  });

  it('defers tools, and names in the body the betas that a model needs', async () => {
    const { ask, requests } = await bedrock(keys);
    await ask({ ...deferring, effortChanges: [{ message: 0, effort: 'low' }] });
    await ask({ ...deferring, model: 'claude-opus-4-6' });
    const bodies = requests.map(({ body }) => JSON.parse(body));
    expect(bodies.map((body) => body.anthropic_beta)).toEqual([
      [
        'mid-conversation-output-config-2026-07-01',
        'thinking-display-updates-2026-08-18',
        'thinking-binding-controls-2026-08-01',
      ],
      ['tool-search-tool-2025-10-19', 'fine-grained-tool-streaming-2025-05-14'],
    ]);
    expect(bodies.map(({ tools }) => tools[0].eager_input_streaming)).toEqual([true, undefined]);
    expect(bodies[0].tools[1].defer_loading).toBe(true);
  });

  it('refreshes the cache without a stream', async () => {
    const answer = JSON.stringify({ usage: { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 1e6 } });
    const handle = (response) => response.writeHead(200, { 'content-type': 'application/json' }).end(answer);
    const { client, requests } = await bedrock(keys, { handle });
    const request = { model: 'opus', system: [], tools: [], messages: [user('Hello')], cacheTtl: '5m' };
    expect((await client.refreshCache(request, new AbortController().signal)).costUsd).toBeCloseTo(0.2);
    expect(requests[0].url).toMatch(/\/invoke$/);
  });

  it("reads a profile from the session's home", async () => {
    const home = scratchDir();
    fs.mkdirSync(path.join(home, '.aws'));
    fs.writeFileSync(
      path.join(home, '.aws/credentials'),
      '[work]\naws_access_key_id=AKIDWORK\naws_secret_access_key=s\n',
    );
    const { ask, requests } = await bedrock({ AWS_PROFILE: 'work' }, { home });
    await ask();
    expect(requests[0].headers.authorization).toContain('Credential=AKIDWORK/');
  });

  it('retries when it is throttled in the stream', async () => {
    const throttled = frame(
      { ':message-type': 'exception', ':exception-type': 'throttlingException' },
      { message: 'Too many tokens, please wait' },
    );
    const answers = [[throttled], replyEvents('hi').map(chunk)];
    const { ask } = await bedrock(keys, { handle: (response) => sendFrames(response, answers.shift()) });
    expect((await ask()).retries).toMatchObject([{ reason: expect.stringContaining('Too many tokens') }]);
  });

  it('says what to check when it refuses the credentials', async () => {
    const { ask } = await bedrock(keys, {
      handle: (response) => response.writeHead(403).end('{"message":"Token expired"}'),
    });
    await expect(ask()).rejects.toThrow(/403: Token expired\. Check AWS_REGION/);
  });
});

describe('Vertex', () => {
  async function vertex(env, handle = (response) => sendEvents(response, replyEvents('hi'))) {
    const server = await serve(handle);
    const base = {
      CLAUDE_CODE_USE_VERTEX: '1',
      ANTHROPIC_VERTEX_BASE_URL: `${server.url}/v1`,
      CLOUD_ML_REGION: 'us-east5',
    };
    return { ...server, ...clientWith({ env: { ...base, ANTHROPIC_VERTEX_PROJECT_ID: 'demo', ...env } }) };
  }

  it('puts the project, region and model in the path', async () => {
    const { ask, requests } = await vertex({ CLOUDSDK_AUTH_ACCESS_TOKEN: 'google-token' });
    expect((await ask({ model: 'claude-haiku-4-5' })).reply.content).toEqual([{ type: 'text', text: 'hi' }]);
    expect(decodeURIComponent(requests[0].url)).toBe(
      '/v1/projects/demo/locations/us-east5/publishers/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict',
    );
    expect(requests[0].headers.authorization).toBe('Bearer google-token');
  });

  it("adds tool search's beta to the person's own, only where tools are deferred", async () => {
    const env = { CLOUDSDK_AUTH_ACCESS_TOKEN: 'google-token', ANTHROPIC_CUSTOM_HEADERS: 'anthropic-beta: own' };
    const { ask, requests } = await vertex(env);
    await ask({ ...deferring, model: 'claude-opus-5' });
    await ask({ model: 'claude-opus-5' });
    expect(requests.map(({ headers }) => headers['anthropic-beta'])).toEqual([
      'own,tool-search-tool-2025-10-19',
      'own',
    ]);
  });

  it('uses the key file that the session names', async () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    const file = path.join(scratchDir(), 'key.json');
    // Outside Google's own domain an account signs its own token, so no token server is asked.
    const account = { type: 'service_account', client_email: 'claw@example.com', universe_domain: 'example.com' };
    fs.writeFileSync(
      file,
      JSON.stringify({ ...account, private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }) }),
    );
    const { ask, requests } = await vertex({ GOOGLE_APPLICATION_CREDENTIALS: file });
    await ask();
    expect(atob(requests[0].headers.authorization.split('.')[1])).toContain('claw@example.com');
  });

  it('retries a dropped stream', async () => {
    const answers = [
      (response) => response.writeHead(200).write(': ping\n\n', () => response.destroy()),
      (response) => sendEvents(response, replyEvents('hi')),
    ];
    const { ask } = await vertex({ CLAUDE_CODE_SKIP_VERTEX_AUTH: '1' }, (response) => answers.shift()(response));
    expect((await ask()).retries).toHaveLength(1);
  });

  it('asks for a project', async () => {
    const { ask } = await vertex({ CLOUDSDK_AUTH_ACCESS_TOKEN: 'token', ANTHROPIC_VERTEX_PROJECT_ID: '' });
    await expect(ask()).rejects.toThrow('Set ANTHROPIC_VERTEX_PROJECT_ID');
  });
});

describe('Foundry', () => {
  it.each([
    [{ ANTHROPIC_FOUNDRY_API_KEY: 'azure-key' }, { 'x-api-key': 'azure-key' }],
    [{ ANTHROPIC_FOUNDRY_AUTH_TOKEN: 'entra' }, { authorization: 'Bearer entra' }],
  ])('authenticates with %o', async (credentials, headers) => {
    const { url, requests } = await serve((response) => sendEvents(response, replyEvents('hi')));
    const env = { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/`, ...credentials };
    expect((await clientWith({ env }).ask()).reply.content).toEqual([{ type: 'text', text: 'hi' }]);
    expect(requests).toMatchObject([{ url: '/anthropic/v1/messages', headers }]);
  });

  it("sends the session's custom headers, and not the process's", async () => {
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'X-Process: secret');
    onTestFinished(vi.unstubAllEnvs);
    const { url, requests } = await serve((response) => sendEvents(response, replyEvents('hi')));
    const env = { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_BASE_URL: url, ANTHROPIC_FOUNDRY_API_KEY: 'key' };
    await clientWith({ env: { ...env, ANTHROPIC_CUSTOM_HEADERS: 'X-Session: mine' } }).ask();
    expect(requests[0].headers['x-session']).toBe('mine');
    expect(requests[0].headers['x-process']).toBeUndefined();
  });

  it('asks for an address', async () => {
    await expect(clientWith({ env: { CLAUDE_CODE_USE_FOUNDRY: '1' } }).ask()).rejects.toThrow('FOUNDRY_RESOURCE');
  });
});
