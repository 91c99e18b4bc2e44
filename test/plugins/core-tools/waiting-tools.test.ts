import { expect, test } from 'vitest';
import { openAnsweringSession } from '../../support/answering-session.ts';
import { openStage } from '../../support/stage.ts';

const questions = [
  { question: 'Which databases?', options: [{ label: 'SQLite' }, { label: 'Postgres' }], multiSelect: true },
  { question: 'Its name?' },
];

test('TodoWrite replaces the list, and a bad one changes nothing', async () => {
  const stage = await openStage();
  const todo = { content: 'Test', activeForm: 'Testing', status: 'in_progress' };
  stage.model.play(
    [{ tool: 'TodoWrite', input: { todos: [todo] } }],
    [{ tool: 'TodoWrite', input: { todos: [{ ...todo, status: 'soon' }] } }],
  );
  const { send, session } = await openAnsweringSession(stage);
  await send('go');
  expect(stage.results().map(({ isError }) => isError)).toEqual([false, true]);
  expect(session.host.conversation.todos()).toEqual([todo]);
});

test('Sleep ends by itself, or at an interrupt', async () => {
  const stage = await openStage();
  stage.model.play(
    [{ tool: 'Sleep', input: { duration_ms: 5 } }],
    [{ tool: 'Sleep', input: { duration_ms: 3_600_000 } }],
  );
  const { session } = await openAnsweringSession(stage);
  const interrupt = new AbortController();
  let last;
  for await (last of session.prompt('go', interrupt.signal)) {
    if (last.type === 'tool_start' && last.call.input.duration_ms !== 5) interrupt.abort();
  }
  expect(stage.results()).toEqual([{ text: 'Slept for 5 ms.', isError: false }]);
  expect(last).toMatchObject({ type: 'turn_end', reason: 'interrupted' });
});

test('SendUserMessage shows its message, unless an attachment is missing', async () => {
  const stage = await openStage();
  stage.write(`${stage.home}/log.txt`, 'abc');
  stage.model.play([
    { tool: 'SendUserMessage', input: { message: 'Half way', attachments: ['~/log.txt'] } },
    { tool: 'SendUserMessage', input: { message: 'Never', attachments: ['gone.txt'] } },
  ]);
  const { send } = await openAnsweringSession(stage);
  expect(await send('go')).toBe(`Half way\nAttachments\n- ${stage.home}/log.txt (3 bytes)`);
  expect(stage.results().map(({ isError }) => isError)).toEqual([false, true]);
});

test('AskUserQuestion returns chosen and typed answers', async () => {
  const stage = await openStage();
  stage.model.play([{ tool: 'AskUserQuestion', input: { questions } }]);
  const { send } = await openAnsweringSession(stage, ['SQLite', 'Postgres'], 'shop');
  await send('go');
  expect(stage.results()[0]?.text).toBe('Q: Which databases?\nA: SQLite, Postgres\n\nQ: Its name?\nA: shop');
});

test('headless, AskUserQuestion tells the model to go on', async () => {
  const stage = await openStage();
  stage.model.play([{ tool: 'AskUserQuestion', input: { questions } }]);
  expect((await stage.claw(['-p', 'go'])).exitCode).toBe(0);
  expect(stage.results()[0]?.text).toContain('Nobody is there');
});
