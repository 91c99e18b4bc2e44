import { describe, expect, it, vi } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage, type Stage } from '../../support/stage.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const image = (data: string, media_type = 'image/png') => ({
  type: 'image',
  source: { type: 'base64', media_type, data },
});
const lastSent = (stage: Stage) => JSON.stringify(stage.model.requests.at(-1).body.messages);
const notices = (events) => events.filter(({ type }) => type === 'notice').map(({ text }) => text);

describe('a prompt that does not enter the history', () => {
  it('leaves the turn running when it only steered', async () => {
    const stage = await openStage();
    const hooks = { UserPromptSubmit: ({ prompt }) => (prompt === 'SECRET' ? { block: 'no secrets' } : {}) };
    const session = await openSession(stage, { plugins: [{ name: 'guard', hooks }] });
    stage.model.play(() => (session.steer('SECRET'), session.steer('Harmless.'), 'One.'), 'Two.');
    const { end, events } = await runTurn(session, 'Go.');
    expect(end.text).toBe('Two.');
    expect(notices(events)).toEqual(['A hook refused the prompt: no secrets']);
    expect(lastSent(stage)).toMatch(/^(?!.*SECRET).*Harmless/);
  });

  it('goes back to the person when an interrupt cuts its hook short', async () => {
    const stage = await openStage();
    const controller = new AbortController();
    const hooks = { UserPromptSubmit: ({ prompt }) => (prompt === 'UNCHECKED' ? controller.abort() : {}) };
    const session = await openSession(stage, { plugins: [{ name: 'guard', hooks }] });
    const { end, events } = await runTurn(session, 'UNCHECKED', controller.signal);
    expect(end.reason).toBe('interrupted');
    expect(events[0]).toEqual({ type: 'draft', text: 'UNCHECKED' });
    await runTurn(session, 'Go.');
    expect(lastSent(stage)).not.toContain('UNCHECKED');
  });
});

describe('images', () => {
  it('get their true type, and a damaged one is left out with a warning', async () => {
    const stage = await openStage();
    const blocks = [image(PNG, 'image/jpeg'), image(PNG.slice(0, 60))];
    const { events } = await runTurn(await openSession(stage), { text: 'Look.', blocks });
    expect(notices(events)).toEqual([expect.stringContaining('damaged')]);
    expect(stage.model.requests[0].body.messages[0].content).toMatchObject([
      image(PNG),
      { type: 'text' },
      { text: 'Look.' },
    ]);
  });

  it.each([
    { status: 400, message: 'This model does not support images' },
    { status: 500, message: 'image input is not supported - hint: you may need to provide the mmproj' },
  ])('are dropped for good once the server refuses one with $status', async (refusal) => {
    const stage = await openStage({
      otherwise: ({ body }) => (JSON.stringify(body).includes(PNG) ? refusal : 'Done.'),
    });
    stage.model.play([{ thinking: 'look' }, { tool: 'photo' }]);
    const session = await openSession(stage, { tools: [probeTool('photo', () => ({ content: [image(PNG)] }))] });
    const { end, events } = await runTurn(session, 'Go.');
    expect(end.text).toBe('Done.');
    expect(notices(events)).toEqual([expect.stringContaining(refusal.message)]);
    await session.close();
    await runTurn(await openSession(stage, { resume: true }), 'Again.');
    expect(stage.model.requests).toHaveLength(4);
  });
});

it('gives the prompt of a command to the subagent that it names, and keeps only the report', async () => {
  const stage = await openStage();
  const run = () => ({ prompt: 'LONG INSTRUCTIONS', agent: 'explore' });
  const commands = [{ name: 'survey', description: 'Survey', requiredPermission: 'read-only', run }];
  const session = await openSession(stage, { plugins: [{ name: 'forked', commands }] });
  stage.model.play('THE REPORT');
  expect((await runTurn(session, '/survey')).end.text).toBe('THE REPORT');
  expect(lastSent(stage)).toContain('LONG INSTRUCTIONS');
  await runTurn(session, 'Go on.');
  expect(lastSent(stage)).toMatch(/^(?!.*LONG).*\/survey.*THE REPORT.*Go on/);
});

it('fires SessionEnd on /clear, and Notification after an idle minute', async () => {
  const stage = await openStage();
  const heard: string[] = [];
  const hooks = {
    SessionEnd: ({ reason }) => void heard.push(reason),
    Notification: ({ kind }) => void heard.push(kind),
  };
  const session = await openSession(stage, { interactive: true, plugins: [{ name: 'listener', hooks }] });
  await runTurn(session, 'Go.');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  await runTurn(session, '/clear');
  await vi.advanceTimersByTimeAsync(60_000).finally(() => vi.useRealTimers());
  expect(heard).toEqual(['clear', 'idle_prompt']);
});

it('runs direct calls that change things one at a time, also from inside one', async () => {
  const stage = await openStage();
  const { signal } = new AbortController();
  const edit = (host, word) =>
    host.tools.call('edit_file', { path: 'a.txt', old_string: word, new_string: word.toUpperCase() }, signal);
  const both = probeTool('both', async (_, { host }) =>
    JSON.stringify(await Promise.all([edit(host, 'c'), edit(host, 'd')])),
  );
  const { host } = await openSession(stage, { tools: [both] });
  await host.tools.call('read_file', { path: stage.write('a.txt', 'a b c d') }, signal);
  await Promise.all([edit(host, 'a'), host.tools.call('both', {}, signal), edit(host, 'b')]);
  expect(stage.read('a.txt')).toBe('A B C D');
});
