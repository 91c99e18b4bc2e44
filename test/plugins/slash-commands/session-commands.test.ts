import { expect, test } from 'vitest';
import { openAnsweringSession } from '../../support/answering-session.ts';
import { openStage } from '../../support/stage.ts';

test('a picked model and effort reach the next request', async () => {
  const stage = await openStage();
  const { send, questions } = await openAnsweringSession(stage, () => questions[0]!.choices![1]!.value, 'low');
  for (const prompt of ['/model', '/effort', 'hi']) await send(prompt);
  expect(stage.model.requests[0]?.body).toMatchObject({
    model: questions[0]!.choices![1]!.value,
    output_config: { effort: 'low' },
  });
});

test('/clear, /resume and /session fork move between conversations', async () => {
  const stage = await openStage();
  const { send, session, questions } = await openAnsweringSession(stage, () => questions[0]!.choices![0]!.value);
  const prompts = () => session.host.conversation.prompts().map(({ text }) => text);
  await send('first');
  const first = session.host.conversation.id();
  await send('/clear');
  expect(prompts()).toEqual([]);
  await send('/resume');
  expect(session.host.conversation.id()).toBe(first);
  await send('/session fork');
  expect(session.host.conversation.id()).not.toBe(first);
  expect(prompts()).toEqual(['first']);
});

test('/plan returns to the mode that it left', async () => {
  const { send, session } = await openAnsweringSession(await openStage());
  session.host.permissions.setMode('prompt');
  await send('/plan');
  expect(session.host.permissions.mode()).toBe('read-only');
  await send('/plan');
  expect(session.host.permissions.mode()).toBe('prompt');
});

test('/reload finds a new command, and an edit needs no reload', async () => {
  const stage = await openStage();
  const { send } = await openAnsweringSession(stage);
  stage.write('.claw/commands/greet.md', 'Hello');
  await send('/reload');
  stage.write('.claw/commands/greet.md', 'Howdy');
  await send('/greet');
  expect(JSON.stringify(stage.model.requests[0]?.body.messages)).toContain('Howdy');
});
