import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { testPlugin } from '../../src/testing/index.ts';

const declared = { description: '', requiredPermission: 'read-only' };

test('the kit runs tools, commands and hooks with a working context', async () => {
  async function run({ word }, { ask, state, progress, exec }) {
    progress('asking');
    await state.set('answer', (await ask({ text: 'Which?' }))[0]);
    return (await exec('cat', ['-', 'file.txt'], { input: word })).stdout;
  }
  const plugin = {
    name: 'all',
    tools: [{ ...declared, name: 'join', inputSchema: z.object({ word: z.string() }), run }],
    commands: [
      { ...declared, name: 'echo', argsSchema: z.object({ text: z.string() }), run: ({ text }) => ({ prompt: text }) },
    ],
    hooks: { UserPromptSubmit: ({ prompt }) => ({ block: prompt }) },
  };
  const kit = testPlugin(plugin, { files: { 'file.txt': 'two' }, answers: ['this'] });
  onTestFinished(kit.close);

  expect(await kit.call('join', { word: 'one ' })).toMatchObject({ text: 'one two', isError: false });
  expect(kit.progress).toEqual(['asking']);
  expect(kit.questions).toEqual([{ text: 'Which?' }]);
  expect(kit.state.get('answer')).toBe('this');
  expect(await kit.call('join')).toMatchObject({ text: expect.stringContaining('word: missing'), isError: true });
  expect(await kit.command('/echo a b')).toEqual({ prompt: 'a b' });
  expect(await kit.hook('UserPromptSubmit', { prompt: 'no' })).toEqual({ block: 'no' });
});

test('a plugin that would not load throws', () => {
  expect(() => testPlugin({ name: 'bad', tools: [{ name: 'half' }] })).toThrow(/half of bad.*no run function/);
});
