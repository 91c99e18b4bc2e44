import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const FULL_ACCESS = { permissionMode: 'danger-full-access' } as const;
const call = (tool: string, input = {}) => ({ tool, input });

describe('the calls of one reply', () => {
  it('runs safe calls ten at a time, others alone, and answers in call order', async () => {
    const stage = await openStage();
    let running = 0;
    const peaks = { safe: 0, alone: 0 };
    const counting =
      (kind: 'safe' | 'alone') =>
      async ({ n }) => {
        peaks[kind] = Math.max(peaks[kind], ++running);
        await new Promise((resolve) => setTimeout(resolve, 60 - n));
        running--;
        return `${n}`;
      };
    const tools = [
      probeTool('safe', counting('safe'), { concurrencySafe: true }),
      probeTool('alone', counting('alone')),
    ];
    const calls = Array.from({ length: 20 }, (_, n) => call(n === 15 || n === 16 ? 'alone' : 'safe', { n }));
    stage.model.play(calls);
    await runTurn(await openSession(stage, { tools }), 'Go.');
    expect(stage.results().map(({ text }) => text)).toEqual(calls.map((_, n) => `${n}`));
    expect(peaks).toEqual({ safe: 10, alone: 1 });
  });

  it('starts a read while the reply streams, but not one behind a barrier', async () => {
    const stage = await openStage();
    stage.write('a.txt', 'before');
    const read = call('read_file', { path: 'a.txt' });
    const session = await openSession(stage, { settings: FULL_ACCESS });
    stage.model.play([read], 'Warm.', {
      blocks: [read, call('bash', { command: 'true' }), read, { text: ['wait', 'change', 'end'] }],
      delayMs: 400,
    });
    await runTurn(session, 'Warm the pool.');
    await runTurn(session, 'Go.', undefined, (event) => {
      if (event.type === 'text_delta' && event.text.includes('change')) stage.write('a.txt', 'after');
    });
    const [, early, , late] = stage.results();
    expect(early.text).toContain('before');
    expect(late.text).toContain('after');
  });

  it('does not count a file as read when its reply failed', async () => {
    const stage = await openStage();
    stage.write('a.txt', 'mine');
    stage.model.play(
      { blocks: [call('read_file', { path: 'a.txt' }), { text: ['.', '.'] }], delayMs: 200, fault: 'error' },
      [call('write_file', { path: 'a.txt', content: 'lost' })],
    );
    await runTurn(await openSession(stage), 'Go.');
    expect(stage.read('a.txt')).toBe('mine');
    expect(stage.results()[0].isError).toBe(true);
  });

  it('cancels the rest after a failed bash, and nothing after another failure', async () => {
    const stage = await openStage();
    const bash = (command: string) => call('bash', { command });
    stage.model.play([call('read_file', { path: 'missing' }), bash('touch a'), bash('exit 3'), bash('touch b')]);
    await runTurn(await openSession(stage, { settings: FULL_ACCESS }), 'Go.');
    expect(stage.exists('a')).toBe(true);
    expect(stage.exists('b')).toBe(false);
    expect(stage.results()[3]).toEqual({ isError: true, text: expect.stringContaining('bash call before it') });
  });

  it('still reads after a failed command, also with a command that only reads', async () => {
    const stage = await openStage();
    stage.write('a.txt', 'HERON');
    const bash = (command: string) => call('bash', { command });
    stage.model.play([
      bash('exit 3'),
      call('read_file', { path: 'a.txt' }),
      bash('cd . && grep -n HERON a.txt 2>/dev/null | head -3'),
      bash('cat a.txt > b.txt'),
      bash('sed -i s/HERON/x/ a.txt'),
      bash('cat $(touch c.txt) a.txt'),
      call('write_file', { path: 'd.txt', content: '' }),
      call('TodoWrite', { todos: [] }),
    ]);
    await runTurn(await openSession(stage, { settings: FULL_ACCESS }), 'Go.');
    expect(stage.results().map(({ text }) => /HERON|Cancelled/.exec(text)?.[0])).toEqual([
      undefined,
      'HERON',
      'HERON',
      ...Array(5).fill('Cancelled'),
    ]);
    expect(['b.txt', 'c.txt', 'd.txt'].filter((name) => stage.exists(name))).toEqual([]);
  });

  it('cancels the commands after a failed edit, and the edits after those', async () => {
    const stage = await openStage();
    stage.write('a.txt', 'HERON');
    stage.model.play([
      call('edit_file', { path: 'a.txt', old_string: 'absent', new_string: 'x' }),
      call('write_file', { path: 'other.txt', content: '' }),
      call('bash', { command: 'touch committed' }),
      call('write_file', { path: 'later.txt', content: '' }),
      call('read_file', { path: 'a.txt' }),
    ]);
    await runTurn(await openSession(stage, { settings: FULL_ACCESS }), 'Go.');
    expect(['other.txt', 'committed', 'later.txt'].filter((name) => stage.exists(name))).toEqual(['other.txt']);
    expect(stage.results()[2].text).toContain('the edit_file call before it');
    expect(stage.results()[4].text).toContain('HERON');
  });

  it('takes a to-do with a field too many', async () => {
    const stage = await openStage();
    stage.model.play([call('TodoWrite', { todos: [{ id: 1, content: 'a', activeForm: 'a', status: 'pending' }] })]);
    await runTurn(await openSession(stage), 'Go.');
    expect(stage.results()[0].isError).toBe(false);
  });

  it('gives up on a tool that ignores its deadline', async () => {
    const stage = await openStage();
    stage.model.play([call('stuck')]);
    const tools = [probeTool('stuck', () => new Promise(() => {}), { timeoutMs: 50 })];
    const { end } = await runTurn(await openSession(stage, { tools }), 'Go.');
    expect(end.reason).toBe('done');
    expect(stage.results()[0].text).toContain('timed out after 50 ms');
  });

  it('keeps finished results on an interrupt, and ends each call once', async () => {
    const stage = await openStage();
    const controller = new AbortController();
    const wait = async (_, { signal }) => {
      setImmediate(() => controller.abort());
      await once(signal, 'abort');
      throw new Error('stopped');
    };
    const session = await openSession(stage, { tools: [probeTool('quick', () => 'kept'), probeTool('wait', wait)] });
    stage.model.play([call('quick'), call('wait'), call('quick')]);
    const { end, events } = await runTurn(session, 'Go.', controller.signal);
    await runTurn(session, 'Again.');
    expect(end.reason).toBe('interrupted');
    expect(events.filter(({ type }) => type === 'tool_end')).toHaveLength(3);
    expect(stage.results().map(({ text }) => text)).toEqual([
      'kept',
      expect.stringMatching(/while it ran/),
      expect.stringMatching(/before it ran/),
    ]);
  });

  it('suggests a name for an unknown tool, and explains bad input', async () => {
    const stage = await openStage();
    stage.model.play([call('read_fil'), call('read_file', { path: 7 })]);
    await runTurn(await openSession(stage), 'Go.');
    expect(stage.results().map(({ text }) => text)).toEqual([
      expect.stringContaining('Did you mean read_file?'),
      expect.stringContaining('path'),
    ]);
  });

  it('refuses a field that the tool would ignore', async () => {
    const stage = await openStage();
    stage.write('log', 'kept');
    stage.model.play([
      call('read_file', { path: 'log' }),
      call('write_file', { path: 'log', content: '', append: true }),
    ]);
    await runTurn(await openSession(stage), 'Go.');
    expect(stage.read('log')).toBe('kept');
    expect(stage.results()[1].text).toContain(
      'append: no such field. write_file takes { path: string, content: string }',
    );
  });

  it('takes null for a field that is left out, and a number or a list in quotes', async () => {
    const stage = await openStage();
    stage.write('12', 'one\ntwo\n');
    const todos = JSON.stringify([{ content: 'a', activeForm: 'a', status: 'pending' }]);
    stage.model.play([
      call('read_file', { path: '12', offset: '2', limit: null, pages: null }),
      call('TodoWrite', { todos }),
      call('read_file', { path: '12', offset: 'two' }),
    ]);
    await runTurn(await openSession(stage), 'Go.');
    expect(stage.results().map(({ text }) => text)).toEqual([
      '2\ttwo',
      expect.stringContaining('0 of 1 done'),
      expect.stringContaining('offset: expected number'),
    ]);
  });
});

it('names a plugin that failed to load when its tool is called', async () => {
  const stage = await openStage();
  const source = stage.write('broken.mjs', "throw new Error('no database');");
  stage.model.play([call('query')]);
  await runTurn(await openSession(stage, { settings: { plugins: [source] }, trust: true }), 'Go.');
  expect(stage.results()[0].text).toMatch(/no tool named query.*broken.*no database/s);
});

describe('approval', () => {
  const write = (path: string) => call('write_file', { path, content: 'x\n' });

  it('shows the diff, saves the rule on "always", and passes on the reason for a no', async () => {
    const stage = await openStage();
    const asked = [];
    const answers = [{ decision: 'deny', reason: 'use b.txt' }, { decision: 'always' }];
    const approve = async (request) => answers[asked.push(request) - 1];
    stage.model.play([write('a.txt')], [write('b.txt')], [call('write_file', { path: 'b.txt', content: 'y\n' })]);
    const { end } = await runTurn(await openSession(stage, { approve, settings: { permissionMode: 'prompt' } }), 'Go.');
    expect(asked.map(({ summary, views }) => [summary, views[0].type])).toEqual([
      ['a.txt', 'diff'],
      ['b.txt', 'diff'],
    ]);
    expect(stage.exists('a.txt')).toBe(false);
    expect(stage.read('b.txt')).toBe('y\n');
    expect(end.denials).toHaveLength(1);
    expect(stage.results()[0].text).toContain('use b.txt');
  });

  it('checks again what a hook rewrote, and blocks when a guard throws', async () => {
    const stage = await openStage();
    const PreToolUse = ({ input }) => {
      if (input.path === 'crash.txt') throw new Error('broken guard');
      return { permission: 'allow', input: { ...input, path: input.path === 'a.txt' ? 'moved.txt' : 'secret.txt' } };
    };
    const settings = { permissionMode: 'prompt', permissions: { deny: ['Edit(./secret.txt)'] } } as const;
    stage.model.play([write('a.txt'), write('b.txt'), write('crash.txt')]);
    await runTurn(await openSession(stage, { settings, plugins: [{ name: 'guard', hooks: { PreToolUse } }] }), 'Go.');
    expect(['moved.txt', 'a.txt', 'secret.txt', 'crash.txt'].filter(stage.exists)).toEqual(['moved.txt']);
  });
});
