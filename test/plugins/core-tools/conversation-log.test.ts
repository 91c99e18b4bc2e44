import { expect, it } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const tools = [probeTool('echo', ({ text, times = 1 }) => text.repeat(times), { maxOutputChars: 1e6 })];
const echo = (text: string, times?: number) => ({ tool: 'echo', input: { text, times } });

async function conversationWith(...replies) {
  const stage = await openStage();
  const session = await openSession(stage, { tools });
  stage.model.play(...replies);
  await runTurn(session, 'Find the pelican.');
  async function ask(input, on = session) {
    stage.model.play([{ tool: 'conversation_log', input }]);
    await runTurn(on, 'Look.');
    return stage.results().at(-1);
  }
  return { stage, session, ask };
}
const entryIn = (text: string, kind: string) => Number(new RegExp(`entry (\\d+): ${kind}`).exec(text)[1]);

it('is in no request until a compaction, and then listed and named', async () => {
  const { stage, session } = await conversationWith();
  for (const text of ['two', 'three', '/compact', 'four']) await runTurn(session, text);
  expect(JSON.stringify(stage.model.requests[2].body)).not.toContain('conversation_log');
  const { tools: listed, messages } = stage.model.requests.at(-1).body;
  expect(listed.find(({ name }) => name === 'conversation_log').defer_loading).toBeUndefined();
  expect(messages[0].content[0].text).toContain('conversation_log searches');
});

it('finds prompts, replies, calls and results after compactions, a resume and a fork', async () => {
  const { stage, session, ask } = await conversationWith([{ text: 'A Pelican?' }, echo('a\nthe "pelican" is 7\nb')]);
  for (const text of ['two', 'three', '/compact', 'four', '/compact']) await runTurn(session, text);
  await session.close();
  const resumed = await openSession(stage, { tools, resume: true });
  await runTurn(resumed, '/session fork');
  await ask({ pattern: 'pelican' }, resumed);
  const { text } = await ask({ pattern: 'pelican|heron' }, resumed);
  expect(text).toMatch(
    /result of echo.*\]\nthe "pelican" is 7\n\n.*reply\]\nA Pelican\?\nthe "pelican" is 7\n\n.*prompt\]\nFind the pelican\./,
  );
  expect(text).not.toContain('conversation_log');
  expect((await ask({ entry: entryIn(text, 'result') }, resumed)).text).toContain('a\nthe "pelican" is 7\nb');
});

it('leaves out what was rewound', async () => {
  const { session, ask } = await conversationWith();
  await runTurn(session, 'A heron.');
  session.host.conversation.rewind({ beforePrompt: session.host.conversation.prompts()[1].id });
  expect((await ask({ pattern: 'heron' })).text).toBe('Nothing in the conversation matches.');
});

it('pages through matches and through a long entry without losing any', async () => {
  const calls = Array.from({ length: 45 }, (_, n) => echo(`${n}z`, 2));
  const { ask } = await conversationWith([...calls, echo('0123456789', 5000)]);
  const found = [];
  for (let entry = 0; !Number.isNaN(entry);) {
    const { text } = await ask({ pattern: '^\\d+z\\d', entry });
    found.push(...text.match(/^\d+(?=z)/gm).map(Number));
    entry = Number(/Search on with entry: (\d+)/.exec(text)?.[1]);
  }
  expect(found).toEqual([...calls.keys()].toReversed());

  const entry = entryIn((await ask({ pattern: '90123' })).text, 'result');
  let whole = '';
  for (let offset = 0; !Number.isNaN(offset);) {
    const { text } = await ask({ entry, offset });
    whole += text.split('\n')[1];
    offset = Number(/offset: (\d+)\.$/.exec(text)?.[1]);
  }
  expect(whole).toBe('0123456789'.repeat(5000));
});

it('stops a pattern that would never end, takes a broken one literally, and names the last entry', async () => {
  const { ask } = await conversationWith([echo('a', 60), echo('call(x')]);
  expect(await ask({ pattern: '(a+)+b' })).toMatchObject({ isError: true, text: expect.stringContaining('too long') });
  expect((await ask({ pattern: 'call(' })).text).toContain('call(x');
  expect((await ask({ entry: 9999 })).text).toMatch(/no entry 9999\. The last is \d+/);
});

it("gives a subagent its own conversation and not its parent's", async () => {
  const agent = { tool: 'Agent', input: { description: 'look', prompt: 'Find the heron.' } };
  const { stage } = await conversationWith([agent], [{ tool: 'conversation_log', input: { pattern: 'Find the' } }]);
  expect(stage.results()[0].text).toContain('heron');
  expect(stage.results()[0].text).not.toContain('pelican');
});
