import fs from 'node:fs';
import { PassThrough } from 'node:stream';
import { OAuth2Server } from 'oauth2-mock-server';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serve } from '../host/model/support.ts';
import { openStage } from '../support/stage.ts';

async function keylessStage() {
  const stage = await openStage();
  delete stage.env.ANTHROPIC_API_KEY;
  const file = `${stage.home}/.claw/credentials.json`;
  const status = async (env = {}) => JSON.parse((await stage.claw(['auth', 'status', '--json'], { env })).stdout);
  return { ...stage, credentialsFile: file, status };
}

/** The files in the state folder that hold a secret. */
const holdersOf = (secret, home) =>
  fs
    .readdirSync(`${home}/.claw`, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && fs.readFileSync(`${entry.parentPath}/${entry.name}`).includes(secret))
    .map(({ name }) => name);

it('stores a key, uses it after the environment, and forgets it', async () => {
  const stage = await keylessStage();
  const login = await stage.claw(['login'], { input: '\uFEFF\r\n stored-secret \r\n' });
  expect(login.exitCode).toBe(0);
  expect(fs.statSync(stage.credentialsFile).mode & 0o777).toBe(0o600);
  expect(await stage.status()).toMatchObject({ method: 'api_key', source: stage.credentialsFile, ready: true });
  expect(await stage.status({ ANTHROPIC_AUTH_TOKEN: 'token' })).toMatchObject({ source: 'ANTHROPIC_AUTH_TOKEN' });

  stage.model.play([{ tool: 'read_file', input: { path: stage.credentialsFile } }]);
  await stage.claw(['-p', 'hi']);
  expect(stage.model.requests[0].headers.authorization).toBe('Bearer stored-secret');
  expect(stage.results()).toMatchObject([{ isError: true }]);
  expect(holdersOf('stored-secret', stage.home)).toEqual(['credentials.json']);

  await stage.claw(['logout']);
  expect(holdersOf('stored-secret', stage.home)).toEqual([]);
  const { stdout, exitCode } = await stage.claw(['auth', 'status'], { env: { ANTHROPIC_BASE_URL: '' } });
  expect(exitCode).toBe(1);
  expect(stdout).toContain('Credentials: none');
});

it.each([
  [['login'], '', 'No key was given'],
  [['login'], 'export ANTHROPIC_API_KEY=my-secret', 'more than a key'],
  [['login', '--api-key', 'my-secret'], '', 'shell history'],
  [['login', '--api-key=my-secret'], '', 'shell history'],
])('refuses %j with the input %j, and does not show the key', async (args, input, message) => {
  const stage = await keylessStage();
  const { stderr, failed } = await stage.claw(args, { input });
  expect(failed).toBe(true);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('my-secret');
  expect(fs.existsSync(stage.credentialsFile)).toBe(false);
});

it("ignores an untrusted project's OAuth provider, and says so", async () => {
  const stage = await keylessStage();
  const { url, requests } = await serve((response) => response.end());
  stage.write('.claw/settings.json', { oauth: { clientId: 'claw', authorizeUrl: url, tokenUrl: url } });
  expect((await stage.claw(['login'], { input: 'key' })).stderr).toContain('claw trust');
  expect((await stage.status()).method).toBe('api_key');
  expect(requests).toEqual([]);
});

describe('OAuth', () => {
  /** Starts a login, and signs in as a browser would, up to the redirect. */
  async function startLogin(args = [], settings = {}) {
    const provider = new OAuth2Server();
    await provider.issuer.keys.generate('ES256');
    await provider.start(0, '127.0.0.1');
    onTestFinished(() => provider.stop());
    const grants = [];
    provider.service.on('beforeResponse', (_, request) => grants.push(request.body));
    const origin = `http://127.0.0.1:${provider.address().port}`;
    const stage = await keylessStage();
    const oauth = {
      clientId: 'claw',
      authorizeUrl: `${origin}/authorize`,
      tokenUrl: `${origin}/token`,
      callbackPort: 0,
    };
    stage.write(`${stage.home}/.claw/settings.json`, {
      oauth: { ...oauth, scopes: ['openid', 'models'], ...settings },
    });
    const keyboard = new PassThrough();
    const running = stage.claw(['login', ...args], { input: keyboard });
    let shown = '';
    running.stderr.on('data', (text) => (shown += text));
    await expect.poll(() => shown, { timeout: 30_000 }).toMatch(/http\S+\n/);
    const page = new URL(/http\S+/.exec(shown)[0]);
    const redirect = new URL((await fetch(page, { redirect: 'manual' })).headers.get('location'));
    return { stage, grants, keyboard, page, redirect, ended: async () => running };
  }

  it('signs in with PKCE through the callback, and refreshes once for two claws', async () => {
    const { stage, grants, keyboard, page, redirect, ended } = await startLogin();
    keyboard.end();
    expect(page.searchParams.get('code_challenge_method')).toBe('S256');
    expect((await fetch(redirect.href.replace(/state=[^&]*/, 'state=other'))).status).toBe(400);
    expect((await fetch(redirect)).status).toBe(200);
    expect((await ended()).exitCode).toBe(0);
    expect(await stage.status()).toMatchObject({ method: 'oauth', ready: true });

    const { login } = JSON.parse(stage.read(stage.credentialsFile));
    stage.write(stage.credentialsFile, { version: 1, login: { ...login, accessToken: 'expired', refreshAt: 0 } });
    await Promise.all([stage.claw(['-p', 'one']), stage.claw(['-p', 'two'])]);
    expect(grants).toMatchObject([{ code_verifier: expect.any(String) }, { refresh_token: login.refreshToken }]);
    const { accessToken } = JSON.parse(stage.read(stage.credentialsFile)).login;
    expect(stage.model.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill(`Bearer ${accessToken}`),
    );
    expect(holdersOf(accessToken, stage.home)).toEqual(['credentials.json']);
  });

  it('takes a pasted code', async () => {
    const { stage, keyboard, redirect, ended } = await startLogin(['--manual'], { callbackPort: undefined });
    expect(redirect.port).toBe('4545');
    keyboard.end(`${redirect.searchParams.get('code')}\r\n`);
    expect((await ended()).exitCode).toBe(0);
    expect(await stage.status()).toMatchObject({ method: 'oauth' });
  });

  it('takes a pasted address when its port is in use', async () => {
    const { keyboard, redirect, ended } = await startLogin([], { callbackPort: (await serve(() => {})).port });
    keyboard.end(redirect.href);
    expect(await ended()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('EADDRINUSE') });
  });

  it.each([
    [(state) => `?error=access_denied&state=${state}`, 'access_denied'],
    [() => 'code#other', 'state'],
  ])('stores nothing after a refusal or a foreign state: case %#', async (pasted, message) => {
    const { stage, keyboard, page, ended } = await startLogin(['--manual']);
    keyboard.end(pasted(page.searchParams.get('state')));
    expect(await ended()).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(`sign-in failed: .*${message}`) });
    expect(fs.existsSync(stage.credentialsFile)).toBe(false);
  });
});
