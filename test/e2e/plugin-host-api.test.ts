// Built-in commands and tools, copied as they are into a third-party plugin, which runs in its sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openSession } from '../support/plugins.ts';
import { openStage } from '../support/stage.ts';

const SOURCE = path.resolve(import.meta.dirname, '../../src');

async function withCopies(uses = ['model', 'agents', 'conversation']) {
  const stage = await openStage();
  const folder = path.join(stage.dir, 'copies');
  for (const part of ['lib', 'plugins/slash-commands', 'plugins/core-tools/tools/agent.ts'])
    fs.cpSync(path.join(SOURCE, part), path.join(folder, part), { recursive: true });
  fs.cpSync(path.join(SOURCE, '../node_modules/diff'), path.join(folder, 'node_modules/diff'), { recursive: true });
  stage.write(path.join(folder, 'package.json'), { name: 'copies', type: 'module', exports: './index.ts' });
  stage.write(path.join(folder, 'sdk/index.ts'), "export * from 'claw-code/sdk';");
  stage.write(
    path.join(folder, 'index.ts'),
    `import agent from './plugins/core-tools/tools/agent.ts';
    import commit from './plugins/slash-commands/commands/commit.ts';
    import save from './plugins/slash-commands/commands/export.ts';
    export default {
      name: 'copies',
      uses: ${JSON.stringify(uses)},
      tools: [{ ...agent, name: 'Helper' }],
      commands: [commit, { ...save, name: 'save' }],
    };`,
  );
  const linked = await stage.claw(['plugins', 'link', folder, '--yes']);
  expect(linked.exitCode, linked.stderr).toBe(0);
  return { stage, question: linked.stdout + linked.stderr };
}

test('the install question shows what the plugin uses', async () => {
  const { question } = await withCopies();
  expect(question).toMatch(/model +Asks the model, at your expense/);
  expect(question).toMatch(/conversation +Reads the whole conversation/);
  expect(question).not.toContain('status line');
});

test('/export saves the same file as the built-in', async () => {
  const { stage } = await withCopies();
  stage.model.play([{ tool: 'bash', input: { command: 'echo from-the-shell' } }], 'It printed a line.');
  await stage.claw(['-p', 'run it']);

  expect((await stage.claw(['-p', '--continue', '/save copy.md'])).stdout).toContain('Saved the conversation');
  await stage.claw(['-p', '--continue', '/export own.md']);
  expect(stage.read('copy.md')).toContain('from-the-shell');
  expect(stage.read('copy.md')).toBe(stage.read('own.md'));
  expect((await stage.claw(['-p', '--continue', `/save ${stage.home}/out.md`])).stderr).toContain('read-only');
});

test('/commit drafts from the changes and the conversation, and commits on a yes', async () => {
  const { stage } = await withCopies();
  stage.write(path.join(stage.home, '.gitconfig'), '[user]\nname = test\nemail = test@example.com\n');
  stage.write('a.txt', 'first line\n');
  stage.git('add', 'a.txt');
  stage.model.play('Draft from the copy');
  expect((await stage.claw(['-p', '/commit'])).stdout).toMatch(/Draft from the copy[^]*only a draft/);

  const { command, status } = await openSession(stage, { ask: async () => ['yes'], approve: async () => ({}) });
  stage.model.play('Understood.', 'Add the first line');
  await command('the file is for the tutorial');
  await command('/commit');
  expect(stage.git('log', '--format=%s')).toBe('Add the first line');
  expect(JSON.stringify(stage.model.requests.at(-1).body.messages)).toMatch(/for the tutorial.*\+first line/);
  expect(status('copies')).toMatchObject({ isolated: true, calls: 1, spending: { requests: 1 } });
});

test("the Agent tool runs a subagent whose edits can be undone, and whose cost is the plugin's", async () => {
  const { stage } = await withCopies();
  stage.model.play(
    [{ tool: 'Helper', input: { description: 'write', prompt: 'write b.txt' } }],
    [{ tool: 'write_file', input: { path: 'b.txt', content: 'made' } }],
    'I wrote b.txt.',
    'Done.',
  );
  const { stdout } = await stage.claw(['-p', 'delegate', '--output-format', 'stream-json', '--verbose']);

  expect(stage.results().at(-1)).toEqual({ text: 'I wrote b.txt.\n\n[Agent 1]', isError: false });
  const lines = stdout.split('\n').map((line) => JSON.parse(line));
  const call = lines.find(({ type }) => type === 'assistant').message.content[0];
  expect(lines.filter((line) => line.parent_tool_use_id === call.id)).not.toEqual([]);
  expect((await stage.claw(['-p', '--continue', '/cost'])).stdout).toMatch(/copies +2 /);
  expect(stage.read('b.txt')).toBe('made');
  await stage.claw(['undo', '--yes']);
  expect(stage.exists('b.txt')).toBe(false);
});

test('a capability that the plugin did not declare is refused', async () => {
  const { stage } = await withCopies(['conversation']);
  stage.write('a.txt', 'first line\n');
  stage.git('add', 'a.txt');
  const { exitCode, stderr } = await stage.claw(['-p', '/commit']);
  expect(stderr).toContain('The plugin copies did not declare "model", which host.model.complete needs.');
  expect([exitCode, stage.model.requests.length]).toEqual([1, 0]);
});
