import fs from 'node:fs';
import { expect, test } from 'vitest';
import { useServers } from '../support/mcp-servers.ts';
import { startProtectedServer } from '../support/oauth-mcp-server.ts';
import { openStage, type Stage } from '../support/stage.ts';

function logIn(stage: Stage) {
  const BROWSER = stage.write(`${stage.dir}/browser`, '#!/usr/bin/env node\nfetch(process.argv[2]);', 0o755);
  return stage.claw(['mcp', 'login', 'work'], { env: { BROWSER } });
}

async function whoami(stage: Stage) {
  stage.model.play([{ tool: 'mcp__work__whoami' }]);
  const { stderr } = await stage.claw(['-p', 'go']);
  return { stderr, text: stage.results().at(-1)!.text };
}

test('a login is saved for the owner alone, renews itself, and can be forgotten', async () => {
  const stage = await openStage();
  const server = await startProtectedServer();
  useServers(stage, { work: { url: server.url } });
  expect((await stage.claw(['mcp', 'list'])).stdout).toMatch(/needs login[^]*claw mcp login work/);

  expect(await logIn(stage)).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/work +connected/) });
  const [file] = fs.globSync(`${stage.home}/.claw/mcp/logins/*`);
  expect(fs.statSync(file!).mode & 0o777).toBe(0o600);
  expect((await whoami(stage)).text).toBe('a known user');

  stage.model.play([{ tool: 'read_file', input: { path: file! } }]);
  await stage.claw(['-p', 'go']);
  expect(stage.results().at(-1)!.isError).toBe(true);

  server.accessTokens.clear();
  expect((await whoami(stage)).text).toBe('a known user');

  expect(await stage.claw(['mcp', 'logout', 'work'])).toMatchObject({ exitCode: 0 });
  expect(fs.existsSync(file!)).toBe(false);
});

test('a login that was revoked asks for a new one', async () => {
  const stage = await openStage();
  const server = await startProtectedServer();
  useServers(stage, { work: { url: server.url } });
  await logIn(stage);
  server.accessTokens.clear();
  server.refreshTokens.clear();
  expect((await whoami(stage)).text).toContain('claw mcp login work');
  await logIn(stage);
  expect((await whoami(stage)).text).toBe('a known user');
});

test('a key in a header reaches a server that speaks only the newest protocol', async () => {
  const stage = await openStage();
  const server = await startProtectedServer({ legacy: 'reject' });
  useServers(stage, { work: { url: server.url, headers: { Authorization: 'Bearer ${WORK_KEY}' } } });
  stage.env.WORK_KEY = 'open-sesame';
  expect((await stage.claw(['mcp', 'list'])).stdout).toContain('refused the Authorization header');
  server.accessTokens.add('open-sesame');
  expect(await whoami(stage)).toEqual({ stderr: '', text: 'a known user' });
});

test('a call whose connection breaks is not sent again', async () => {
  const stage = await openStage();
  const server = await startProtectedServer();
  server.accessTokens.add('key');
  useServers(stage, { work: { url: server.url, headers: { Authorization: 'Bearer key' } } });
  stage.model.play([{ tool: 'mcp__work__whoami' }], [{ tool: 'mcp__work__whoami', input: { hangUp: true } }]);
  await stage.claw(['-p', 'go']);
  expect(stage.results()[1]!.text).toContain('outcome is unknown');
  expect(server.hangUps).toHaveLength(1);
});
