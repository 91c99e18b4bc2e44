import { hash } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

const linesOf = (count) => Array.from({ length: count }, (_, index) => `const value${index + 1} = compute(${index});`);
const TEXT = `${linesOf(200).join('\n')}\n`;
const numbersIn = (result) => [...result.matchAll(/^(\d+)\t/gm)].map(([, number]) => Number(number));

function withText(text = TEXT) {
  const tools = openFileTools();
  tools.put('a.js', text);
  return tools;
}

describe('a second read', () => {
  test("says that nothing has changed but the model's own edits, and a third gives it whole", async () => {
    const tools = withText();
    await tools.read('a.js');
    await tools.edit('a.js', 'value9 ', 'a;\nvalue9 ');
    expect(await tools.read('a.js')).toMatch(/^\[Lines 1-201 are unchanged.]\n\[.*Read again.*]$/);
    expect(numbersIn(await tools.read('a.js'))).toHaveLength(201);
  });

  test.each([
    ['LF', (text) => text],
    ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('shows what another program changed or removed, in a file with %s', async (_, saved) => {
    const tools = withText(saved(TEXT));
    await tools.read('a.js');
    tools.put('a.js', saved(TEXT.replace('value50 ', 'other ').replace(/const value150 .*\n/, '')));
    const result = await tools.read('a.js');
    expect(result).toContain('50\tconst other ');
    expect(result).toContain('149\tconst value149 = compute(148);\n150\tconst value151 ');
    expect(numbersIn(result).length).toBeLessThan(60);
    expect(await tools.write('a.js', '')).toBe('Wrote a.js.');
  });

  test('shows the lines that are new to the model, and lines by number once they have moved', async () => {
    const tools = withText();
    await tools.read('a.js', { limit: 100 });
    expect(numbersIn(await tools.read('a.js', { offset: 91, limit: 12 }))).toEqual([101, 102]);
    await tools.edit('a.js', 'value1 ', 'a;\nvalue1 ');
    expect(numbersIn(await tools.read('a.js', { offset: 11, limit: 20 }))).toHaveLength(20);
    expect(numbersIn(await tools.read('a.js'))[0]).toBe(104);
  });

  test('shows the text of a notebook that an edit has broken', async () => {
    const tools = openFileTools();
    const cells = [{ cell_type: 'code', source: linesOf(10) }];
    tools.put('n.ipynb', JSON.stringify({ nbformat: 4, cells }, null, 1));
    await tools.read('n.ipynb');
    await tools.edit('n.ipynb', 'value2 ', '"value2" ');
    expect(await tools.read('n.ipynb')).toContain('"nbformat": 4');
  });

  test('is whole for a caller with no history', async () => {
    const tools = withText();
    tools.context.recentlySeen = async (file) => ({ fingerprints: tools.seen.recent(file), isInContext: false });
    expect(await tools.read('a.js')).toBe(await tools.read('a.js'));
  });
});

test.each([
  ['a part', (tools) => tools.read('a.js', { offset: 3, limit: 5 }), /lose lines 1-2, 8 to the end\./],
  ['an outline', (tools) => tools.read('a.js', { outline: true }), /has not been read/],
  ['a symbol', (tools) => tools.read('a.js', { symbol: 'value1' }), /lose lines 2 to the end/],
  ['an edit', (tools) => tools.edit('a.js', 'value1 ', 'one '), /lose lines 1 to the end/],
  ['a cut line', (tools) => (tools.put('a.js', `a\n${'b '.repeat(2000)}\nc`), tools.read('a.js')), /lose lines 2\./],
  [
    'a read in an older log',
    (tools) => tools.seen.add({ [tools.file('a.js')]: hash('sha1', TEXT, 'base64url') }),
    /not been read whole/,
  ],
  [
    'an edit that follows a change by another',
    async (tools) => {
      await tools.read('a.js');
      tools.put('a.js', `${TEXT}typed by hand\n`);
      await tools.edit('a.js', 'value1 ', 'one ');
    },
    /lose lines \d+ to the end/,
  ],
])('%s does not allow a write', async (_, see, message) => {
  const tools = withText();
  await see(tools);
  await expect(tools.write('a.js', '')).rejects.toThrow(message);
});

test('pages, a long line read alone, and own edits add up to a whole', async () => {
  const tools = withText(`${'b '.repeat(2000)}\n${TEXT}`);
  await tools.read('a.js', { limit: 100 });
  await tools.edit('a.js', 'value5 ', 'a;\nb;\nvalue5 ');
  await tools.read('a.js', { offset: 103 });
  await tools.read('a.js', { limit: 1 });
  expect(await tools.write('a.js', '')).toBe('Wrote a.js.');
});

test('no read leaves out, and no write replaces, a line that the model has neither read nor written', async () => {
  const place = fc.nat(79);
  const steps = fc.array(
    fc.record({ kind: fc.constantFrom('read', 'part', 'edit', 'other'), at: place, size: fc.nat(30) }),
    {
      minLength: 4,
      maxLength: 12,
    },
  );
  const property = fc.asyncProperty(steps, async (list) => {
    const lines = linesOf(80);
    const tools = withText(`${lines.join('\n')}\n`);
    const known = new Set();
    const hidden = [];
    for (const [step, { kind, at, size }] of list.entries()) {
      const added = linesOf(size % 3).map((line) => `/* ${step} */ ${line}`.replace('const', 'let'));
      const start = at % lines.length;
      if (kind === 'other') {
        lines.splice(start, size % 4, ...added);
        tools.put('a.js', `${lines.join('\n')}\n`);
      } else if (kind === 'edit') {
        await tools.edit('a.js', `${lines[start]}\n`, added.map((line) => `${line}\n`).join(''));
        lines.splice(start, 1, ...added);
        for (const line of added) known.add(line);
      } else {
        const result = await tools.read('a.js', kind === 'part' ? { offset: start + 1, limit: size + 1 } : {});
        for (const [, text] of result.matchAll(/^\d+\t(.*)$/gm)) known.add(text);
        const asked = kind === 'part' ? lines.slice(start, start + size + 1) : lines;
        hidden.push(...asked.filter((line) => !known.has(line)));
      }
    }
    expect(hidden).toEqual([]);
    const isWritten = await tools.write('a.js', '').then(Boolean, () => false);
    expect(isWritten && lines.some((line) => !known.has(line))).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
