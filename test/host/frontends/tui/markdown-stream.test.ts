import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentRows, MarkdownStream } from '../../../../src/host/frontends/tui/output/markdown-stream.ts';
import { green } from '../../../../src/host/frontends/tui/style.ts';

const plain = (text: string, width = 40) => documentRows(text, width).map(stripVTControlCharacters).join('\n');
const MARKS = [
  '\n',
  '\n\n',
  '\r\n',
  '- ',
  '  - ',
  '1. ',
  '# ',
  '> ',
  '```',
  '```js\n',
  '**',
  '`',
  '| a | b |\n',
  '|---|---|\n',
];
const TEXTS = ['word ', '한글', '👍', '\t', '\x1b[31m', '\x1b]0;x\x07', '&#27;', '[a](b)', '<b>'];
const fragment = fc.constantFrom(...MARKS, ...TEXTS);

test('the rows do not depend on how the text was cut into deltas, and hold no outside controls', async () => {
  const property = fc.property(fc.array(fragment, { maxLength: 30 }), fc.integer({ min: 1, max: 7 }), (parts, size) => {
    const text = parts.join('');
    const stream = new MarkdownStream(() => 30);
    const rows: string[] = [];
    for (let at = 0; at < text.length; at += size) {
      rows.push(...stream.push(text.slice(at, at + size)));
      expect(stream.preview(5).length).toBeLessThanOrEqual(5);
    }
    rows.push(...stream.end());
    expect(rows).toEqual(documentRows(text, 30));
    expect(rows.join('').replaceAll(/\p{Cc}\[[\d;]+m/gu, '')).not.toMatch(/\p{Cc}/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a list keeps its numbers, its depth and its code', () => {
  const text = '3. Three\n   - inner\n\n     more `of` it\n\n   ```sh\n   ls\n   ```\n4. Four';
  expect(plain(text)).toBe('3. Three\n   - inner\n\n     more of it\n\n     ls\n\n4. Four');
});

test.each([
  ['a fence that opens a list item', '- ```sh\n  ls\n  ```\nThen **this**.', '-\n    ls\n\nThen this.'],
  ['indented code', '    ls -l', '  ls -l'],
  ['a shell variable', 'Add $HOME/bin to **the path**.', 'Add $HOME/bin to the path.'],
  ['a Python name', 'See `__all__` in __init__.py, *then* go.', 'See __all__ in __init__.py, then go.'],
  ['a product', 'It is 2*3*4 or w*h*d.', 'It is 2*3*4 or w*h*d.'],
  ['an image', 'See ![the chart](a.png).', 'See !the chart (a.png).'],
  ['a formula', 'So $a*b*c$ holds.', 'So $a*b*c$ holds.'],
])('%s leaves the text around it alone', (_name, text, expected) => {
  expect(plain(text)).toBe(expected);
});

test('a table that would break its words is a list of its rows', () => {
  const table =
    '| Package | Version | Maintenance | Notes |\n|---|---|---|---|\n| `typescript` | 7.0 | active | a \\| b |\n| oxlint | 1.2 | | new |';
  expect(plain(`Found:\n${table}`, 40).split('\n').filter(Boolean)).toEqual([
    'Found:',
    '- Package: typescript',
    '  Version: 7.0',
    '  Maintenance: active',
    '  Notes: a | b',
    '- Package: oxlint',
    '  Version: 1.2',
    '  Notes: new',
  ]);
  expect(plain(table, 46)).toContain('│ typescript │');
  expect(plain(`| 名 | 説明 |\n|---|---|\n| a | ${'長い文章'.repeat(9)} |`, 40)).toContain('│');
});

test('a line shows none of its marks while it streams', () => {
  const stream = new MarkdownStream(() => 40);
  const shown = 'Use the total() of a cart.';
  for (const character of 'Use the `total()` of **a cart**.') {
    stream.push(character);
    const row = stripVTControlCharacters(stream.preview(5).join(''));
    expect(row).toBe(shown.slice(0, row.length));
  }
  expect(stream.preview(5)).toEqual(stream.end());
});

test('a string that spans lines keeps its colour', () => {
  expect(documentRows('```js\nconst a = `one\nif two\n`;\n```', 40)[1]).toBe(`  ${green('if two')}`);
});

test('an endless paragraph is printed as it goes, and loses no word', () => {
  const stream = new MarkdownStream(() => 80);
  const words = Array.from({ length: 5000 }, (_, index) => `w${index}`);
  const early = words.flatMap((word) => stream.push(`${word} `));
  const late = stream.end();
  expect(late.length).toBeLessThan(50);
  expect([...early, ...late].join(' ').split(' ')).toEqual(words);
});

test('text that Markdown would hide or choke on is still shown', () => {
  expect(plain('[1]: https://example.com')).toContain('https://example.com');
  expect(plain(`${'>'.repeat(2900)} deep`).replaceAll(/\W/g, '')).toBe('deep');
});
