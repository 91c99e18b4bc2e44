import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

it("gives the loop's, the scheduler's and a plugin's events to the turn's reader in the order they happened", async () => {
  const stage = await openStage();
  const say = probeTool('say', (_input, { host }) => (host.notify('info', 'said'), 'ok'));
  const session = await openSession(stage, { tools: [say] });
  const between = [];
  session.subscribe((event) => between.push(event));
  stage.model.play([{ tool: 'say', input: {} }], 'Done.');

  const { events } = await runTurn(session, 'Go.');
  session.host.notify('info', 'later');

  const types = events.map(({ type }) => type).filter((type) => type !== 'status');
  expect(types).toEqual(['prompt', 'reply', 'tool_start', 'notice', 'tool_end', 'text_delta', 'reply', 'turn_end']);
  expect(between).toEqual([{ type: 'notice', level: 'info', text: 'later' }]);
});

it('waits for a slow reader, so that one who leaves at a reply has none of its calls run', async () => {
  const stage = await openStage();
  const session = await openSession(stage);
  stage.model.play([{ tool: 'write_file', input: { path: 'a.txt', content: 'x' } }]);

  for await (const event of session.prompt('Go.')) {
    if (event.type !== 'reply') continue;
    await sleep(300);
    break;
  }

  expect(stage.exists('a.txt')).toBe(false);
  expect((await runTurn(session, 'Again.')).end).toMatchObject({ reason: 'done' });
});

it("ends a second turn at once, and leaves the running one's events alone", async () => {
  const session = await openSession(await openStage());
  const first = session.prompt('One.');
  await first.next();

  const second = await runTurn(session, 'Two.');

  expect(second.events).toMatchObject([{ type: 'turn_end', error: expect.stringContaining('still running') }]);
  const ends = (await Array.fromAsync(first)).filter(({ type }) => type === 'turn_end');
  expect(ends).toMatchObject([{ reason: 'done', text: 'Done.' }]);
});

it('finishes a turn in its own conversation when a tool opens another', async () => {
  const stage = await openStage();
  const clear = probeTool('clear', (_input, { host }) => host.conversation.clear().then(() => 'cleared'));
  const session = await openSession(stage, { tools: [clear] });
  stage.model.play([{ tool: 'clear', input: {} }]);

  expect((await runTurn(session, 'First.')).end).toMatchObject({ reason: 'done' });
  await runTurn(session, 'Second.');

  const [, sameTurn, nextTurn] = stage.model.requests.map(({ body }) => JSON.stringify(body.messages));
  expect(sameTurn).toMatch(/First\..*cleared/);
  expect(nextTurn).not.toContain('First.');
});
