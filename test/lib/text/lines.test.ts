import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter, linesIn } from '../../../src/lib/text/lines.ts';

const texts = fc.string({ unit: fc.constantFrom('a', '\n', '\r', '\0', 'é', '\u2028', '😀'), maxLength: 40 });

test('the lines are the same wherever the chunks are cut, also inside a character', async () => {
  const property = fc.property(
    texts,
    fc.integer({ min: 1, max: 9 }),
    fc.constantFrom('\n', '\0'),
    (text, size, separator) => {
      const bytes = Buffer.from(text);
      const splitter = new LineSplitter(separator);
      const lines = [];
      for (let at = 0; at < bytes.length; at += size) lines.push(...splitter.push(bytes.subarray(at, at + size)));
      expect(splitter.pendingBytes).toBe(Buffer.byteLength(text.split(separator).at(-1)));
      expect([...lines, splitter.flush()]).toEqual(text.split(separator));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('the last line of some bytes needs no line break', () => {
  expect([...linesIn(Buffer.from('a\r\n\nb'))]).toEqual(['a\r', '', 'b']);
});

test('a line that has been cut to its end goes on from there', () => {
  const splitter = new LineSplitter();
  expect([...splitter.push(Buffer.from('noise noise ex'))]).toEqual([]);
  splitter.keepLast(2);
  expect([...splitter.push(Buffer.from('it\n'))]).toEqual(['exit']);
});
