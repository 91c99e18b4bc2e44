import { describe, expect, it } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
/** The message that follows the first reply. A slow git adds a note to it. */
const firstResults = (stage, index) =>
  stage.model.requests[index].body.messages[2].content.filter(({ text }) => !text?.startsWith('<claw-note>'));

it("gives the model a failed call's picture after the results, also on a resume", async () => {
  const stage = await openStage();
  const content = [{ type: 'text', text: 'No such button.' }, picture];
  const tools = [probeTool('shot', () => ({ isError: true, content })), probeTool('ping', () => 'pong')];
  stage.model.play([{ tool: 'shot' }, { tool: 'ping' }]);
  const session = await openSession(stage, { tools });
  await runTurn(session, 'Go.');
  expect(stage.results()).toEqual([
    { text: 'No such button.', isError: true },
    { text: 'pong', isError: false },
  ]);
  expect(firstResults(stage, 1).slice(2, 4)).toMatchObject([{ text: expect.stringContaining('failed call') }, picture]);

  await session.close();
  await runTurn(await openSession(stage, { tools, resume: true }), 'More.');
  expect(firstResults(stage, 2)[3]).toEqual(picture);
});

describe('a tool that loads others and has output of its own', () => {
  const toolsWith = (isError) => [
    probeTool('start', (_, { host, callId }) => {
      for (const name of ['watch', 'stop']) host.tools.load(callId, [name]);
      return { content: 'Job 1 is running.', isError };
    }),
    probeTool('watch', () => 'seen', { deferred: true }),
    probeTool('stop', () => 'stopped', { deferred: true }),
  ];

  it.each([false, true])('gets both to the model, and loads only once (error: %s)', async (isError) => {
    const stage = await openStage();
    stage.model.play([{ thinking: 'go' }, { tool: 'start' }], [{ tool: 'start' }]);
    await runTurn(await openSession(stage, { tools: toolsWith(isError) }), 'Go.');
    const [result, label, output] = firstResults(stage, 1);
    expect(result.content.map(({ tool_name }) => tool_name)).toEqual(['watch', 'stop']);
    expect(label.text.includes('failed')).toBe(isError);
    expect(output.text).toBe('Job 1 is running.');
    expect(stage.results()[1]).toEqual({ text: 'Job 1 is running.', isError });
  });

  it('keeps its result as it is on a server without defer_loading', async () => {
    const stage = await openStage();
    stage.model.play([{ tool: 'start' }]);
    await runTurn(await openSession(stage, { tools: toolsWith(false), settings: { deferTools: false } }), 'Go.');
    expect(stage.results()[0].text).toBe('Job 1 is running.');
    expect(stage.model.requests[1].body.tools.at(-1).name).toBe('stop');
  });
});
