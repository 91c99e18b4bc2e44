import fs from 'node:fs';
import { expect, it } from 'vitest';
import { chunk, sendFrames } from '../host/model/aws-frames.ts';
import { replyEvents, sendEvents, serve } from '../host/model/support.ts';
import { openStage } from '../support/stage.ts';

it('runs the demo with no key, whatever the settings, and leaves nothing behind', async () => {
  const stage = await openStage();
  stage.write(`${stage.home}/.claw/settings.json`, { permissionMode: 'read-only' });
  const { stdout, exitCode } = await stage.claw(['demo'], { env: { ANTHROPIC_API_KEY: '', TMPDIR: stage.cwd } });
  expect(stdout).toContain('This model is scripted');
  expect(stdout).toContain('Tests before: 0 passed, 1 failed. After: 1 passed, 0 failed.');
  expect(exitCode).toBe(0);
  expect(stage.model.requests).toEqual([]);
  expect(fs.readdirSync(stage.cwd)).toEqual(['.git']);
});

it('says what to do with no key', async () => {
  const stage = await openStage();
  const env = { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '', HTTPS_PROXY: stage.model.url };
  const { stderr, exitCode } = await stage.claw(['-p', 'hi'], { env });
  expect(stderr).toMatch(/ANTHROPIC_API_KEY.*Ollama.*claw demo/s);
  expect(exitCode).toBe(1);
});

it("makes a request without loading Node's fetch", async () => {
  const stage = await openStage();
  const probe = stage.write(
    'probe.cjs',
    `process.on('exit', () => require('node:worker_threads').isMainThread && console.log(process.moduleLoadList.join()))`,
  );
  const { stdout } = await stage.claw(['-p', 'hi'], { env: { NODE_OPTIONS: `--require ${probe}` } });
  expect(stdout).toMatch(/^Done\..*_http_client/s);
  expect(stdout).not.toContain('undici');
});

it.each([
  ['BEDROCK', { AWS_PROFILE: 'work' }],
  ['VERTEX', { CLOUDSDK_AUTH_ACCESS_TOKEN: 'token', ANTHROPIC_VERTEX_PROJECT_ID: 'demo' }],
  ['FOUNDRY', { ANTHROPIC_FOUNDRY_API_KEY: 'key' }],
])('retries and answers through the bundled SDK for %s', async (cloud, credentials) => {
  const stage = await openStage();
  stage.write(`${stage.home}/.aws/credentials`, '[work]\naws_access_key_id=AKIDWORK\naws_secret_access_key=s\n');
  const events = replyEvents('From the cloud');
  const { url, requests } = await serve((response) => {
    if (requests.length === 1) return response.writeHead(503, { 'retry-after-ms': '1' }).end('{"message":"Busy"}');
    return cloud === 'BEDROCK' ? sendFrames(response, events.map(chunk)) : sendEvents(response, events);
  });
  const env = { [`CLAUDE_CODE_USE_${cloud}`]: '1', [`ANTHROPIC_${cloud}_BASE_URL`]: url, ...credentials };
  const { stdout, stderr } = await stage.claw(['-p', 'hi'], { env });
  expect(stderr).toContain('answered 503: Busy.');
  expect(stdout).toBe('From the cloud');
});
