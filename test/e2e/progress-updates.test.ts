import { expect, test } from 'vitest';
import { openChat, startChat } from '../support/chat.ts';
import { openEditor } from '../support/editor.ts';
import { openStage } from '../support/stage.ts';

const glob = { tool: 'glob_search', input: { pattern: '*' } };
const DIM = '\x1b[2m\x1b[3m';

async function openWithUpdates() {
  const stage = await openStage();
  stage.model.play(
    [{ thinking: 'Private.' }, { update: 'Looking here.' }, glob, { update: 'And there.' }, glob],
    'Found.',
  );
  return stage;
}

test("the terminal shows updates as the model's words, also after a resume", async () => {
  const stage = await openWithUpdates();
  const chat = startChat(stage, { args: ['find it'] });
  await chat.settles('Found.');
  await chat.kill('SIGTERM');
  const resumed = await openChat(stage, { args: ['--continue'] });
  await resumed.sees('Found.');
  for (const shown of [chat, resumed]) {
    expect(shown.text()).toContain('find it\n\nLooking here.\n\nAnd there.\n');
    expect(shown.output()).not.toContain(DIM);
  }
});

test('the terminal says that the model is thinking while its reasoning is hidden', async () => {
  const stage = await openStage();
  stage.model.play({ blocks: [{ thinking: 'Private.' }], fault: 'stall' });
  const chat = startChat(stage, { args: ['find it'] });
  await chat.sees('Thinking');
  expect(chat.text()).not.toContain('Private');
});

test('an editor gets them as the message, live and when it loads the conversation', async () => {
  const stage = await openWithUpdates();
  const editor = await openEditor(stage);
  const { sessionId } = await editor.start();
  await editor.prompt(sessionId, 'find it');
  await editor.quit();
  const later = await openEditor(stage);
  await later.agent.request('session/load', { sessionId, cwd: stage.cwd, mcpServers: [] });
  for (const shown of [editor, later]) {
    expect(shown.said()).toBe('Looking here.\n\nAnd there.Found.');
    expect(shown.of('agent_thought_chunk')).toEqual([]);
  }
});

test('a script gets them as text, an export has them, and the model gets them back as they came', async () => {
  const stage = await openWithUpdates();
  const { stdout } = await stage.claw(['-p', 'find it', '--output-format', 'stream-json']);
  const lines = stdout.split('\n').map((line) => JSON.parse(line));
  const texts = lines.flatMap(({ type, message }) => (type === 'assistant' ? (message.content[0].text ?? []) : []));
  expect(texts).toEqual(['Looking here.', 'And there.', 'Found.']);
  expect(lines.at(-1).result).toBe('Found.');

  await stage.claw(['-c', '-p', '/export out.md']);
  expect(stage.read('out.md')).toContain('## claw\n\n> Looking here.\n> And there.');

  await stage.claw(['-c', '-p', 'again']);
  const replayed = stage.model.requests.at(-1).body.messages[1].content.map((block) => block.thinking ?? block.type);
  expect(replayed).toEqual(['', 'Looking here.', 'tool_use', 'And there.', 'tool_use']);
});

test('--verbose reports them beside the calls', async () => {
  const { stdout, stderr } = await (await openWithUpdates()).claw(['-p', 'find it', '--verbose']);
  expect(stderr).toMatch(/Looking here\.\s+And there\.\n.*glob_search/);
  expect(stdout).toBe('Found.');
});

test('one beside the last call is the answer when the model has nothing to add', async () => {
  const stage = await openStage();
  stage.model.play([{ update: 'It is 42.' }, glob], []);
  expect((await stage.claw(['-p', 'find it'])).stdout).toBe('It is 42.');
});
