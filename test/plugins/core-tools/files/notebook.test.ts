import { expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

const CODE = {
  cell_type: 'code',
  execution_count: 3,
  id: 'first',
  metadata: { tags: ['keep'] },
  outputs: [{ output_type: 'stream', name: 'stdout', text: ['1\n'] }],
  source: ['print(1)'],
};
const PROSE = { cell_type: 'markdown', id: 'second', metadata: { big: 'BIG' }, source: 'caf\u00e9' };
// Python writes these, and a round trip through JSON.parse would change them.
const fragile = (json) => json.replace('"BIG"', '12345678901234567890.0').replace('é', '\\u00e9');
const textOf = (cells, nbformat_minor = 5) =>
  `${fragile(JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor }, null, 1))}\n`;

async function withNotebook(text = textOf([CODE, PROSE])) {
  const tools = openFileTools();
  tools.put('n.ipynb', text);
  const shown = await tools.read('n.ipynb');
  return { shown, edit: (input) => tools.editCell('n.ipynb', input), text: () => tools.text('n.ipynb') };
}

test('read_file shows cells with their ids and outputs', async () => {
  expect((await withNotebook()).shown).toMatch(
    /code cell first.*\n3\tprint\(1\)\n.*output.*\n5\t1\n.*markdown cell second/,
  );
});

test('read_file shows the end of a long output, and where an error arose', async () => {
  const outputs = [
    { output_type: 'stream', name: 'stdout', text: `${'epoch\n'.repeat(900)}accuracy 0.93` },
    { output_type: 'error', ename: 'KeyError', evalue: 'a', traceback: ['\x1b[31m----> 3\x1b[0m row["a"]'] },
  ];
  const { shown } = await withNotebook(textOf([{ ...CODE, outputs }]));
  expect(shown).toMatch(/characters left out.*accuracy 0\.93.*KeyError: a\n\d+\t----> 3 row\["a"\]/s);
});

test.each([(text) => text, (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`])(
  'replace clears stale results and touches no other byte',
  async (saved) => {
    const notebook = await withNotebook(saved(textOf([CODE, PROSE])));
    await notebook.edit({ cell_id: 'first', new_source: 'a\nb' });
    expect(notebook.text()).toBe(
      saved(textOf([{ ...CODE, execution_count: null, outputs: [], source: ['a\n', 'b'] }, PROSE])),
    );
  },
);

test('a change of type leaves just the fields of the new type', async () => {
  const notebook = await withNotebook();
  await notebook.edit({ cell_id: 'cell-0', new_source: 'a', cell_type: 'markdown' });
  await notebook.edit({ cell_id: 'second', new_source: 'b', cell_type: 'code' });
  const [prose, code] = JSON.parse(notebook.text()).cells;
  expect(prose).toEqual({ cell_type: 'markdown', id: 'first', metadata: CODE.metadata, source: ['a'] });
  expect(code).toMatchObject({ cell_type: 'code', execution_count: null, outputs: [] });
});

test.each([undefined, 'first', 'second'])(
  'an insert after %s and its delete give back the same bytes',
  async (cell_id) => {
    const notebook = await withNotebook();
    const [, id] = /cell (\w+)/.exec(await notebook.edit({ cell_id, edit_mode: 'insert', new_source: 'x' }));
    expect(JSON.parse(notebook.text()).cells[[undefined, 'first', 'second'].indexOf(cell_id)]).toMatchObject({
      id,
      source: ['x'],
      outputs: [],
    });
    await notebook.edit({ cell_id: id, edit_mode: 'delete' });
    expect(notebook.text()).toBe(textOf([CODE, PROSE]));
  },
);

test.each([0, 1, 2])('cell %i can be deleted from a notebook on one line', async (index) => {
  const cells = [CODE, PROSE, { ...CODE, id: 'third' }];
  const notebook = await withNotebook(JSON.stringify({ cells, nbformat: 4 }));
  await notebook.edit({ cell_id: `cell-${index}`, edit_mode: 'delete' });
  expect(JSON.parse(notebook.text()).cells).toEqual(cells.toSpliced(index, 1));
});

test('a notebook before 4.5 gets no cell ids, and says when its cells are renumbered', async () => {
  const notebook = await withNotebook(textOf([], 4));
  const first = { edit_mode: 'insert', new_source: 'x', cell_type: 'raw' };
  expect(await notebook.edit(first)).not.toContain('new number');
  expect(JSON.parse(notebook.text()).cells).toEqual([{ cell_type: 'raw', metadata: {}, source: ['x'] }]);
  expect(await notebook.edit(first)).toContain('new number');
});

test('bad input is named', async () => {
  const notebook = await withNotebook();
  await expect(notebook.edit({ cell_id: 'cell-2', new_source: '' })).rejects.toThrow('first, second');
  await expect(notebook.edit({ cell_id: 'first' })).rejects.toThrow('new_source');
  await expect((await withNotebook('{')).edit({ edit_mode: 'delete' })).rejects.toThrow('not a valid notebook');
});
