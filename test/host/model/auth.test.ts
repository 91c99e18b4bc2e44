import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { changeLogin } from '../../../src/host/model/auth/login-store.ts';
import { loginFile } from '../../../src/host/routes/login-file.ts';
import { readLogin } from '../../../src/host/model/auth/stored-login.ts';
import { missingCredentials } from '../../../src/host/model/auth/status.ts';
import { scratchDir } from '../../support/stage.ts';
import { clientWith, scripted, serve } from './support.ts';

const sentCredentials = ({ headers }) => [headers.authorization, headers['x-api-key']];

async function homeWith(login) {
  const home = scratchDir();
  await changeLogin(path.join(home, '.claw'), async () => login);
  return home;
}

it.each([
  [{ ANTHROPIC_API_KEY: ' key\r\n' }, ['Bearer key', 'key']],
  [{ ANTHROPIC_AUTH_TOKEN: 'token', ANTHROPIC_API_KEY: '' }, ['Bearer token', undefined]],
  [{ ANTHROPIC_API_KEY: 'key', ANTHROPIC_AUTH_TOKEN: 'token' }, ['Bearer token', 'key']],
  [{}, ['Bearer stored', 'stored']],
  [{ ANTHROPIC_CUSTOM_HEADERS: 'X-Api-Key: custom\r\n\r\nX-Team: a' }, ['Bearer stored', 'custom']],
])('with a stored key and %o sends %o', async (env, expected) => {
  const { model, ask } = await scripted({ env, home: await homeWith({ type: 'api_key', key: 'stored' }) });
  await ask();
  expect(sentCredentials(model.requests[0])).toEqual(expected);
});

describe('with no key', () => {
  it('says how to get going', () => {
    const { workspace, settingsApi } = clientWith();
    expect(missingCredentials('opus', workspace, settingsApi.get())).toMatch(/ANTHROPIC_API_KEY.*Ollama.*claw demo/s);
  });

  it('uses a local server, and says how to set a key if it wants one', async () => {
    const { model, ask, workspace, settingsApi } = await scripted({ env: {} });
    expect(missingCredentials('opus', workspace, settingsApi.get())).toBeUndefined();
    await ask();
    expect(sentCredentials(model.requests[0])).toEqual([undefined, undefined]);
    model.play({ status: 401, message: 'Who are you?' });
    await expect(ask()).rejects.toThrow('Set ANTHROPIC_API_KEY');
  });
});

it('names a key or a file that is damaged, without showing it', async () => {
  const pasted = await scripted({ env: { ANTHROPIC_API_KEY: 'secret\nhalf' } });
  await expect(pasted.ask()).rejects.toThrow(/^ANTHROPIC_API_KEY holds a line break(?!.*secret)/);
  const { workspace, settingsApi } = clientWith({ home: await homeWith({ type: 'api_key', key: 'secret' }) });
  fs.appendFileSync(loginFile(workspace.stateDir), 'x');
  expect(missingCredentials('opus', workspace, settingsApi.get())).toMatch(
    /credentials\.json is damaged\. Run "claw login"/,
  );
});

it('opens a login stored in version 1', () => {
  const login = readLogin(path.join(import.meta.dirname, 'fixtures/version-1'));
  expect(login).toMatchObject({ type: 'oauth', accessToken: 'access', refreshToken: 'refresh', clientId: 'claw' });
});

describe('an OAuth login', () => {
  /** Its refresh tokens are good for one use. */
  async function loggedIn(refreshAt) {
    let serial = 0;
    const server = await serve((response, { body }) => {
      const isValid = new URLSearchParams(body).get('refresh_token') === `refresh-${serial}`;
      const tokens = () => ({
        token_type: 'Bearer',
        access_token: `access-${++serial}`,
        refresh_token: `refresh-${serial}`,
        expires_in: 3600,
      });
      response.writeHead(isValid ? 200 : 400, { 'content-type': 'application/json' });
      response.end(JSON.stringify(isValid ? tokens() : { error: 'invalid_grant' }));
    });
    const login = {
      type: 'oauth',
      accessToken: 'access-0',
      refreshToken: 'refresh-0',
      tokenUrl: server.url,
      clientId: 'claw',
      refreshAt,
    };
    return { server, login, home: await homeWith(login) };
  }

  it('is refreshed once when several claws race', async () => {
    const { server, home } = await loggedIn(0);
    const claws = await Promise.all([1, 2, 3, 4].map(() => scripted({ env: {}, home })));
    await Promise.all(claws.map(({ ask }) => ask()));
    expect(server.requests).toHaveLength(1);
    expect(claws.map(({ model }) => model.requests[0].headers.authorization)).toEqual(Array(4).fill('Bearer access-1'));
    expect(fs.readdirSync(path.join(home, '.claw'))).toEqual(['credentials.json']);
  });

  it('is refreshed once after a 401', async () => {
    const { server, home } = await loggedIn(undefined);
    const { model, ask } = await scripted({ env: {}, home, otherwise: { status: 401, message: 'Revoked' } });
    await expect(ask()).rejects.toThrow('Run "claw login" again');
    expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer access-0', 'Bearer access-1']);
    expect(server.requests).toHaveLength(1);
  });

  it('is kept, and used while it lasts, when the refresh is refused', async () => {
    const { login } = await loggedIn(0);
    const spent = { ...login, refreshToken: 'spent' };
    const { model, ask, workspace } = await scripted({ env: {}, home: await homeWith(spent) });
    await ask();
    model.play({ status: 401, message: 'Expired' });
    await expect(ask()).rejects.toThrow('could not be refreshed: invalid_grant');
    expect(readLogin(workspace.stateDir)).toEqual(spent);
  });

  it('does not hold up an abort while its server is silent', async () => {
    const controller = new AbortController();
    const silent = await serve(() => controller.abort('stop'));
    const home = await homeWith({ ...(await loggedIn(0)).login, tokenUrl: silent.url });
    const { ask } = await scripted({ env: {}, home });
    await expect(ask({}, controller.signal)).rejects.toBe('stop');
    expect(silent.requests[0].socket.destroyed).toBe(false);
  });
});
