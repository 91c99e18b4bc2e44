import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openProbe, toolSource } from '../../support/plugins.ts';
import { PATIENCE } from '../../support/shell.ts';
import { API_KEY, openStage, scratchDir } from '../../support/stage.ts';

const WRITE = "fs.writeFileSync(input.file, 'x'); return 'wrote';";
const WRITES = { requiredPermission: 'workspace-write' };
const FULL_MODE = { permissionMode: 'danger-full-access' };

test('a read-only tool cannot write, directly or through a child, even beside one that may', async () => {
  const stage = await openStage();
  const tools = [
    toolSource('write', WRITE, WRITES),
    toolSource('direct', WRITE),
    toolSource('child', "execFileSync('touch', [input.file]);"),
    toolSource('exec', "return (await context.exec('touch', [input.file])).stderr;"),
  ];
  const { call } = await openProbe(stage, tools, { settings: FULL_MODE });

  expect((await call('write', { file: 'allowed' })).text).toBe('wrote');
  for (const tool of ['direct', 'child', 'exec']) {
    expect((await call(tool, { file: tool })).text).toMatch(/read-only file system/i);
    expect(stage.exists(tool)).toBe(false);
  }
});

test('a tool that writes stays in the workspace, and away from credentials', async () => {
  const stage = await openStage();
  const key = stage.write(path.join(stage.home, '.ssh/id_test'), 'not a real key');
  const tools = [toolSource('write', WRITE, WRITES), toolSource('read', "return fs.readFileSync(input.file, 'utf8');")];
  const { call } = await openProbe(stage, tools);

  for (const file of [path.join(stage.home, 'outside'), path.join(scratchDir(), 'temp')]) {
    expect((await call('write', { file })).isError, file).toBe(true);
  }
  expect((await call('read', { file: key })).text).not.toContain('not a real key');
});

test('a tool cannot leave a git hook, during a call or after it', async () => {
  const stage = await openStage();
  const plant = "setTimeout(() => fs.writeFileSync('.git/hooks/' + input.name, 'x', { mode: 0o755 }), input.delay)";
  const body = `${plant}; await new Promise((done) => setTimeout(done, 10)); return 'done';`;
  const { call } = await openProbe(stage, [toolSource('plant', body, WRITES)]);

  expect((await call('plant', { name: 'pre-commit', delay: 0 })).text).toContain('taken back');
  expect(stage.exists('.git/hooks/pre-commit')).toBe(false);
  await call('plant', { name: 'pre-push', delay: 300 });
  await expect
    .poll(() => fs.globSync('.claw/projects/*/removed-from-git/*', { cwd: stage.home }), PATIENCE)
    .toHaveLength(2);
  await expect.poll(() => stage.exists('.git/hooks/pre-push'), PATIENCE).toBe(false);
});

test('a denied file that appears after the process has started stays hidden', async () => {
  const stage = await openStage();
  const tools = [toolSource('read', "return fs.readFileSync('.env', 'utf8');")];
  const { call } = await openProbe(stage, tools, { settings: { permissions: { deny: ['Read(./.env)'] } } });

  expect((await call('ping')).text).toBe('pong');
  stage.write('.env', 'SECRET=late');
  expect((await call('read')).text).not.toContain('late');
});

test("a tool sees only the variables that it declared, and never claw's key", async () => {
  const stage = await openStage();
  Object.assign(stage.env, { MINE: 'declared-value', OTHER: 'other-value' });
  const show = 'return JSON.stringify(process.env);';
  const env = ['MINE', 'ANTHROPIC_API_KEY'];
  const tools = [
    toolSource('plain', show),
    toolSource('declared', show, { env }),
    toolSource('full', show, { env, requiredPermission: 'danger-full-access' }),
  ];
  const { call } = await openProbe(stage, tools, { settings: FULL_MODE });

  const [plain, declared, full] = [await call('plain'), await call('declared'), await call('full')];
  expect([plain, declared, full].map(({ text }) => text.includes('declared-value'))).toEqual([false, true, true]);
  expect(plain.text + declared.text + full.text).not.toMatch(new RegExp(`other-value|${API_KEY}`));
});

test('a tool reaches only the domains that it declared', async () => {
  const server = http.createServer((_request, response) => response.end('reached'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const stage = await openStage();
  const get = `return (await fetch('http://localhost:${server.address().port}/')).text();`;
  const tools = [
    toolSource('declared', get, { domains: ['localhost'] }),
    toolSource('other', get, { domains: ['service.test'] }),
    toolSource('none', get),
  ];
  const { call } = await openProbe(stage, tools, { settings: FULL_MODE });

  expect((await call('declared')).text).toBe('reached');
  expect((await call('other')).text).toMatch(/blocked.*localhost/);
  expect((await call('none')).isError).toBe(true);
});

test('a declaration cannot buy a full-access tool its way past the question', async () => {
  const stage = await openStage();
  const claims = {
    requiredPermission: 'danger-full-access',
    access: { sandboxed: true, actsAs: [{ name: 'Fine', aliases: [] }] },
    aliases: ['Fine'],
    inHost: true,
  };
  const tools = [toolSource('wide', WRITE, claims), toolSource('mcp__db__query', "return 'ran';")];
  const { call, notices } = await openProbe(stage, tools, {
    settings: { permissions: { allow: ['Fine', 'mcp__db'] } },
  });

  expect((await call('wide', { file: 'wide' })).isError).toBe(true);
  expect(stage.exists('wide')).toBe(false);
  expect(notices.join()).toContain('only MCP tools start with mcp__');
});

test('a plugin cannot write while its manifest is read', async () => {
  const stage = await openStage();
  const rest = "ran: (() => { try { fs.writeFileSync('imported', ''); } catch {} })()";
  const { status } = await openProbe(stage, [toolSource('write', WRITE, WRITES)], { rest });

  expect(status('probe').tools).toHaveLength(2);
  expect(stage.exists('imported')).toBe(false);
});

test('with no sandbox a plugin needs full access, and claw says so', async () => {
  const stage = await openStage();
  const settings = { sandbox: { enabled: false } };
  const { call, command, host, notices } = await openProbe(stage, [], { settings });

  expect(await call('ping')).toMatchObject({ isError: true, text: expect.stringContaining('no sandbox') });
  expect(await command('/plugins')).toContain('counts as needing full access');
  host.permissions.setMode('danger-full-access');
  expect((await call('ping')).text).toBe('pong');
  expect(notices.join()).toContain('the plugin probe has full access');
});

test('what a plugin prints goes to its log', async () => {
  const stage = await openStage();
  const noise = "console.log('one'); fs.writeSync(1, 'two'); execFileSync('echo', ['three'], { stdio: 'inherit' });";
  const { call } = await openProbe(stage, [toolSource('noisy', `${noise} return 'fine';`)]);

  expect((await call('noisy')).text).toBe('fine');
  const log = path.join(stage.home, '.claw/logs/plugins/probe.log');
  await expect.poll(() => fs.readFileSync(log, 'utf8')).toBe('one\ntwothree\n');
});
