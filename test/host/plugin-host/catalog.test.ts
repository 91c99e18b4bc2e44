import { expect, test } from 'vitest';
import * as z from 'zod';
import { openSession } from '../../support/plugins.ts';
import { openStage } from '../../support/stage.ts';

const tool = (name: string, extra = {}) => ({
  name,
  description: name,
  inputSchema: z.object({}),
  requiredPermission: 'read-only',
  run: () => name,
  ...extra,
});

test('a tool that cannot load is left out alone, with its name and the cause', async () => {
  const { host, call } = await openSession(await openStage());
  const problems = host.plugins.register({
    name: 'mixed',
    tools: [
      tool('good'),
      tool('undeclared', { requiredPermission: undefined }),
      tool('two words'),
      tool('scalar', { inputSchema: z.string() }),
      tool('Read'),
    ],
  });

  expect(problems).toEqual([
    expect.stringMatching(/undeclared of mixed .*requiredPermission/),
    expect.stringMatching(/two words of mixed .*name: /),
    expect.stringMatching(/scalar of mixed .*must be an object/),
    expect.stringMatching(/Read of mixed .*core-tools already has/),
  ]);
  expect((await call('good')).text).toBe('good');
});

test('registering a name again replaces the plugin, after its clean-up', async () => {
  const { host, call, session } = await openSession(await openStage());
  const steps: string[] = [];
  const plugin = (label: string) => ({
    name: 'mine',
    tools: [tool(label)],
    start: () => (steps.push(`start ${label}`), async () => void steps.push(`stop ${label}`)),
  });

  host.plugins.register(plugin('first'));
  host.plugins.register(plugin('second'));
  expect((await call('first')).isError).toBe(true);
  expect((await call('second')).isError).toBe(false);
  await session.close();
  expect(steps).toEqual(['start first', 'stop first', 'start second', 'stop second']);
});

test('a failing start is reported, and the session opens', async () => {
  const plugins = [{ name: 'shaky', tools: [tool('steady')], start: () => Promise.reject(new Error('no luck')) }];
  const { notices, call } = await openSession(await openStage(), { plugins });

  await expect.poll(() => notices).toEqual(['The plugin shaky failed to start: no luck']);
  expect((await call('steady')).text).toBe('steady');
});

test('a command replaces an overridable one, and clashes with any other', async () => {
  const { host, command } = await openSession(await openStage());
  const plugin = (name: string, overridable?: boolean) => ({
    name,
    commands: [
      { name: 'ship', description: '', requiredPermission: 'read-only', overridable, run: () => `by ${name}` },
    ],
  });

  expect(host.plugins.register(plugin('first', true))).toEqual([]);
  expect(host.plugins.register(plugin('second'))).toEqual([]);
  expect(host.plugins.register(plugin('third'))).toEqual([expect.stringContaining('second already has')]);
  expect(await command('/ship')).toContain('by second');
});

test('50 sessions share one worker thread, which ends with the last of them', async () => {
  const stage = await openStage();
  stage.write('note.txt', 'shared');
  const threads = () => process.report.getReport().workers.length;
  const sessions = await Promise.all(Array.from({ length: 50 }, () => openSession(stage)));

  const results = await Promise.all(sessions.map(({ call }) => call('read_file', { path: 'note.txt' })));
  expect(results.filter(({ text }) => text.includes('shared'))).toHaveLength(50);
  expect(threads()).toBe(1);
  await Promise.all(sessions.slice(1).map(({ session }) => session.close()));
  expect((await sessions[0].call('glob_search', { pattern: '*.txt' })).text).toContain('note.txt');
  await sessions[0].session.close();
  expect(threads()).toBe(0);
});
