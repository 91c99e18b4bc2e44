import { PhotonImage } from '@silvia-odwyer/photon-node';
import { expect, test } from 'vitest';
import { pdfOf } from '../support/file-tools.ts';
import { openStage } from '../support/stage.ts';

test('the built claw searches, reads and changes every kind of file', async () => {
  const stage = await openStage();
  stage.write('src/a.ts', 'one\r\ntwo\r\n');
  stage.write('n.ipynb', { nbformat: 4, cells: [{ cell_type: 'markdown', metadata: {}, source: 'old' }] });
  stage.write('p.png', new PhotonImage(new Uint8Array(4 * 3000), 3000, 1).get_bytes());
  stage.write('d.pdf', pdfOf(['hello']));
  stage.write('.env', 'two');
  const call = (tool, input) => ({ tool, input });
  const grep = (pattern) => call('grep_search', { pattern, output_mode: 'content' });
  stage.model.play(
    [call('glob_search', { pattern: '~/../project/src/*.ts' }), grep('one'), grep('two')],
    ['src/a.ts', 'p.png', 'd.pdf', 'n.ipynb'].map((path) => call('read_file', { path })),
    [
      call('edit_file', { path: 'src/a.ts', old_string: 'one', new_string: '1' }),
      call('edit_file', { path: 'src/a.ts', old_string: 'two', new_string: '2\n3' }),
      call('NotebookEdit', { notebook_path: 'n.ipynb', cell_id: 'cell-0', new_source: 'new' }),
      call('read_file', { path: 'd.pdf', offset: 2 }),
    ],
  );
  const { exitCode, stderr } = await stage.claw(['-p', 'Work', '--disallowedTools', 'Read(./.env)']);
  const texts = stage.results().map(({ text }) => text);
  expect(exitCode).toBe(0);
  expect(stderr).toBe('');
  expect(texts.slice(0, 6)).toEqual([
    'src/a.ts',
    'src/a.ts:1:one',
    'src/a.ts:2:two',
    '1\tone\n2\ttwo',
    '[image]',
    '[document]',
  ]);
  expect(texts.at(-1)).toContain('2\thello');
  expect(stage.read('src/a.ts')).toBe('1\r\n2\r\n3\r\n');
  expect(JSON.parse(stage.read('n.ipynb')).cells[0].source).toEqual(['new']);
});

test('a model that is not Claude gets the text of a PDF', async () => {
  const stage = await openStage();
  stage.write('d.pdf', pdfOf(['hello']));
  stage.model.play([{ tool: 'read_file', input: { path: 'd.pdf' } }]);
  await stage.claw(['-p', 'Work', '--model', 'qwen3-coder']);
  expect(stage.results()).toEqual([{ isError: false, text: expect.stringContaining('2\thello') }]);
});

test('a path finds the one file whose name only looks the same, and a deny rule holds in either spelling', async () => {
  const stage = await openStage();
  stage.write('Shot 1.02\u202fPM.txt', 'shot');
  stage.write('cafe\u0301/it\u2019s.txt', 'old');
  for (const name of ['key\u202ffile', 'al\u2019s']) stage.write(name, 'SECRET');
  for (const space of ['\u00a0', '\u202f']) stage.write(`two${space}alike`, '');
  const read = (path) => ({ tool: 'read_file', input: { path } });
  stage.model.play(['Shot 1.02 PM.txt', "caf\u00e9/it's.txt", 'key file', "al's", 'two alike'].map(read), [
    { tool: 'write_file', input: { path: "caf\u00e9/it's.txt", content: 'changed' } },
    { tool: 'write_file', input: { path: 'caf\u00e9/new.txt', content: 'new' } },
  ]);
  await stage.claw(['-p', 'See @"Shot 1.02 PM.txt"', '--disallowedTools', 'Read(./key file),Read(./al\u2019s)']);
  expect(JSON.stringify(stage.model.requests[0].body.messages)).toContain('1\\tshot');
  expect(stage.model.requests[1].results.map(({ text }) => text)).toEqual([
    '1\tshot',
    '1\told',
    expect.stringContaining('Permission denied'),
    expect.stringContaining('Permission denied'),
    expect.stringContaining('does not exist'),
  ]);
  expect(stage.read('cafe\u0301/it\u2019s.txt')).toBe('changed');
  expect(stage.read('cafe\u0301/new.txt')).toBe('new');
});

test.each([
  ['by position', {}, 'cell-0', 'cell-1', ['b', 'c']],
  ['from the end', {}, 'cell-2', 'cell-1', ['a', 'new']],
  ['by id', { hasIds: true }, 'a', 'b', ['new', 'c']],
])('a delete and a replace %s in one reply never hit a shifted cell', async (_, { hasIds }, gone, kept, expected) => {
  const stage = await openStage();
  const cells = ['a', 'b', 'c'].map((source) => ({ cell_type: 'raw', id: hasIds && source, metadata: {}, source }));
  stage.write('n.ipynb', { nbformat: 4, cells });
  const edit = (input) => ({ tool: 'NotebookEdit', input: { notebook_path: 'n.ipynb', ...input } });
  stage.model.play(
    [{ tool: 'read_file', input: { path: 'n.ipynb' } }],
    [edit({ cell_id: gone, edit_mode: 'delete' }), edit({ cell_id: kept, new_source: 'new' })],
  );
  await stage.claw(['-p', 'Work']);
  expect(JSON.parse(stage.read('n.ipynb')).cells.flatMap(({ source }) => source)).toEqual(expected);
  expect(stage.results().at(-1).isError).toBe(!expected.includes('new'));
});
