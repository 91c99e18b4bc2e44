import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

async function withFile(content) {
  const tools = openFileTools();
  tools.put('a', content);
  await tools.read('a');
  return tools;
}

describe('edit_file', () => {
  test.each([
    ['CRLF', 'a\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc\r\n'],
    ['CRLF given by the model', 'a\r\nb\r\n', 'a\r\nb', 'x\r\ny', 'x\r\ny\r\n'],
    ['CRLF for a line that is added', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['CRLF when a match starts with a line break', 'a\r\nb\r\nc', '\nb', '', 'a\r\nc'],
    ['mixed endings inside the match', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'a\nB\nc\nD', 'a\r\nB\nc\r\nD\n'],
    ['an asked-for change of endings', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
    ['CR', 'a\rb\rc\r', 'a\nb', 'x\ny\nz', 'x\ry\rz\rc\r'],
    ['CR given by the model', 'a\rb\r', 'a\rb', 'x\ry', 'x\ry\r'],
    ['CR for a line that is added', 'a\rb', 'b', 'b\nc', 'a\rb\rc'],
    ['an asked-for change from CR', 'a\rb', 'a\rb', 'a\nb', 'a\nb'],
    ['no final newline', 'a\nb', 'a', 'x', 'x\nb'],
    ['a BOM', '\ufeffone\n', 'one', 'uno', '\ufeffuno\n'],
    ['UTF-16LE', utf16('é\r\nb\r\n'), 'é\nb', '😀\nb', utf16('😀\r\nb\r\n')],
    ['UTF-16BE', utf16('one\n').swap16(), 'one', '한', utf16('한\n').swap16()],
    ['stray bytes elsewhere', latin1('n=1 # caf\xe9\n'), 'n=1', 'n=2', latin1('n=2 # caf\xe9\n')],
    ['stray bytes in the match', latin1('caf\xe9 = 1\n'), 'caf\ufffd = 1', 'caf\ufffd = 2', latin1('caf\xe9 = 2\n')],
    ['dollar signs', 'a = 1\n', '1', "$& $$ $'", "a = $& $$ $'\n"],
    ['curly quotes', 'say “hi” now\n', 'say "hi" now', 'say "bye" now', 'say “bye” now\n'],
    ['single quotes', "f('a');\ng('b');\n", 'f("a");\ng("b");', 'f("c");\ng("b");', "f('c');\ng('b');\n"],
    ['new quotes that mean something else', "f('a');\n", 'f("a")', `f("it's")`, `f("it's");\n`],
    [
      'tabs',
      '\tif a:\n\t\tb\n',
      '    if a:\n        b',
      '    if a:\n        if c:\n            b',
      '\tif a:\n\t\tif c:\n\t\t\tb\n',
    ],
    ['a deeper indentation', 'x:\n    a\n    b\n', 'a\nb', 'a\nif c:\n  b', 'x:\n    a\n    if c:\n      b\n'],
    ['trailing blanks', 'a  \nb\t\nc\n', 'a\nb\nc', 'a\nb\nd', 'a  \nb\t\nd\n'],
    ['a new indentation that is asked for', 'a\n  b\n', 'a\n  b', 'a\n    b', 'a\n    b\n'],
    ['the exact match before a loose one', '"a"\n\'a\'\n', "'a'", "'b'", '"a"\n\'b\'\n'],
  ])('keeps %s', async (_name, before, from, to, after) => {
    const tools = await withFile(before);
    await tools.edit('a', from, to);
    expect(tools.bytes('a')).toBe(Buffer.from(after).toString('latin1'));
  });

  test.each([
    ['two matches', 'x\nx\n', 'x', 'y', /2 times.*lines 1, 2/],
    ['overlapping matches', 'aaa', 'aa', 'b', /2 times/],
    ['a miss', 'one\nconst total = 41;\nthree\n', 'const total = 42;', 'x', /nearest lines[^]*2\tconst total = 41;/],
    ['a miss by a no-break space', 'price:\u00a010 €\n', 'price: 10 €', 'x', /10 €\nThey hold U\+00A0,/],
    ['an empty old_string', 'a', '', 'b', /is empty/],
    ['no change', 'a', 'a', 'a', /the same/],
    ['a loose match of half a word', 'foobar\n', 'foo ', 'x', /not in a/],
    ['another nesting', 'if a:\n  b\nc\n', 'if a:\n    b\n    c', 'if a:\n    b\n    d', /nested differently/],
    ['a binary file', 'a\0b', 'a', 'b', /binary/],
    ['an unclear stray byte', latin1('\xe9 \xe8\n'), '\ufffd \ufffd', '\ufffd', /not UTF-8/],
  ])('refuses %s', async (_name, before, from, to, message) => {
    const tools = await withFile(before);
    await expect(tools.edit('a', from, to)).rejects.toThrow(message);
    expect(tools.bytes('a')).toBe(Buffer.from(before).toString('latin1'));
  });

  test('replace_all gives each place its own line ending', async () => {
    const tools = await withFile('x\r\nx\nx');
    expect(await tools.edit('a', 'x', 'y\nz', { replace_all: true })).toContain('3 places');
    expect(tools.bytes('a')).toBe('y\r\nz\r\ny\nz\ny\nz');
  });

  test('replace_all takes matches that overlap from left to right', async () => {
    const tools = await withFile('aaa aaaa');
    await tools.edit('a', 'aa', 'b', { replace_all: true });
    expect(tools.bytes('a')).toBe('ba bb');
  });

  test('changes nothing but the match, whatever bytes surround it', async () => {
    const tools = openFileTools();
    const noise = fc
      .array(fc.constantFrom(...'\r\n\t a"\xe9\xc3\xa9\xed\xa0\x80\xf0\x9f\x98'.split('')))
      .map((parts) => parts.join(''));
    const property = fc.asyncProperty(noise, noise, async (head, tail) => {
      tools.put('a', latin1(`${head}OLD${tail}`));
      await tools.read('a');
      await tools.edit('a', 'OLD', 'NEWER');
      expect(tools.bytes('a')).toBe(`${head}NEWER${tail}`);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('in a CRLF file gives the result that it gives in an LF file', async () => {
    const tools = openFileTools();
    const lines = fc.array(fc.constantFrom('a', 'b', ' ', '\n')).map((parts) => parts.join(''));
    const property = fc.asyncProperty(lines, lines, lines, lines, async (head, middle, tail, to) => {
      const [text, from] = [`\n${head}${middle}@${tail}`, `${middle}@`];
      tools.put('a', text.replaceAll('\n', '\r\n'));
      await tools.read('a');
      await tools.edit('a', from, to);
      expect(tools.bytes('a')).toBe(text.replace(from, to).replaceAll('\n', '\r\n'));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe('write_file', () => {
  test.each([
    ['CRLF', 'a\r\nb\r\n', 'x\ny\nz\n', 'x\r\ny\r\nz\r\n'],
    ['the endings of unchanged lines', 'a\r\nb\nc\r\n', 'a\nb\nx\n', 'a\r\nb\nx\r\n'],
    ['endings that the model spells out', 'a\n', 'a\r\nb\r\n', 'a\r\nb\r\n'],
    ['CR', 'a\rb\r', 'x\ny\n', 'x\ry\r'],
    ['the final newline', 'a\n', 'x\ny', 'x\ny\n'],
    ['the final CRLF', 'a\r\n', 'x\ny', 'x\r\ny\r\n'],
    ['no final newline', 'a', 'x\ny', 'x\ny'],
    ['a final newline that the model adds', 'a', 'x\n', 'x\n'],
    ['nothing of a file that is emptied', 'a\n', '', ''],
    ['one BOM', '\ufeffa\n', '\ufeffb\n', '\ufeffb\n'],
    ['UTF-16', utf16('a\n'), 'b\n', utf16('b\n')],
    ['stray bytes', latin1('caf\xe9\na\n'), 'caf\ufffd\nb\n', latin1('caf\xe9\nb\n')],
  ])('keeps %s', async (_name, before, content, after) => {
    const tools = await withFile(before);
    await tools.write('a', content);
    expect(tools.bytes('a')).toBe(Buffer.from(after).toString('latin1'));
  });

  test('creates folders, and then counts the file as read', async () => {
    const tools = openFileTools();
    await tools.write('새 폴더/b/c.txt', 'one');
    await tools.edit('새 폴더/b/c.txt', 'one', 'two');
    expect(tools.text('새 폴더/b/c.txt')).toBe('two');
  });

  test('leaves a file alone that is unread or has changed, but not one that was only touched', async () => {
    const tools = openFileTools();
    tools.put('a', 'one');
    await expect(tools.write('a', 'x')).rejects.toThrow('has not been read');
    await tools.read('a');
    tools.put('a', 'two');
    await expect(tools.write('a', 'x')).rejects.toThrow('has changed');
    tools.put('a', 'one');
    expect(await tools.write('a', 'x')).toBe('Wrote a.');
  });

  test('keeps the mode, soft links and hard links, and leaves no other file', async () => {
    const tools = await withFile('a long first text');
    fs.chmodSync(tools.file('a'), 0o750);
    fs.symlinkSync('a', tools.file('soft'));
    await tools.write('soft', 'second');
    fs.linkSync(tools.file('a'), tools.file('hard'));
    await tools.write('soft', 'third');
    expect(tools.text('hard')).toBe('third');
    expect(fs.statSync(tools.file('a')).mode & 0o777).toEqual(0o750);
    expect(fs.readlinkSync(tools.file('soft'))).toBe('a');
    expect(fs.readdirSync(tools.file('.'))).toEqual(['a', 'hard', 'soft']);
  });
});

test.each([
  ['Latin-1', latin1('a\xf1o\nn=1\n')],
  ['Shift JIS', latin1('\x82\xb1\x82\xb1\x82\xeb\nn=1\n')],
])('UTF-8 is not mixed into a file in %s', async (_, content) => {
  const tools = await withFile(content);
  await expect(tools.edit('a', 'n=1', 'n="é"')).rejects.toThrow('not in UTF-8');
  await expect(tools.write('a', tools.text('a').replace('n=1', 'n="é"'))).rejects.toThrow('not in UTF-8');
  expect(tools.bytes('a')).toBe(content.toString('latin1'));
});

test('a UTF-8 file with a stray byte takes any character', async () => {
  const tools = await withFile(latin1('\xc3\xb1 \xff n=1'));
  await tools.edit('a', 'n=1', 'é');
  expect(tools.bytes('a')).toBe('\xc3\xb1 \xff \xc3\xa9');
});

describe('an edit of lines that the model has not read', () => {
  const lines = 'abcdefghijkl'.split('').join('\r\n');

  test('shows the lines around it, and only then', async () => {
    const tools = openFileTools();
    tools.put('a', lines);
    expect(await tools.edit('a', 'b', 'B')).toBe('Edited a at line 2.\n1\ta\n2\tB\n3\tc\n4\td\n5\te');
    await tools.read('a', { limit: 4 });
    expect(await tools.edit('a', 'c', 'c\nC')).toBe('Edited a at line 3.');
    expect(await tools.edit('a', 'd', 'D')).toBe('Edited a at line 5.');
    expect(await tools.edit('a', 'l', 'L')).toBe('Edited a at line 13.\n10\ti\n11\tj\n12\tk\n13\tL');
  });

  test('shows them in a file that has changed since', async () => {
    const tools = await withFile('let a=1;\nlet b = 1;\n');
    tools.put('a', 'let a = 1;\nlet b = 1;\n');
    expect(await tools.edit('a', 'b = 1', 'b = 2')).toBe('Edited a at line 2.\n1\tlet a = 1;\n2\tlet b = 2;');
  });

  test('with replace_all lists each changed line, up to a limit', async () => {
    const tools = openFileTools();
    tools.put('a', 'old\n-\n'.repeat(50));
    const result = await tools.edit('a', 'old', 'new', { replace_all: true });
    expect(result).toMatch(/^Edited a in 50 places.\n1\tnew\n3\tnew\n[^]*\n79\tnew\n\[Not shown from line 81 on.]$/);
  });
});

describe('several edits', () => {
  const edit = (path, old_string, new_string) => ({ path, old_string, new_string });

  test('build on each other, under any name of a file, and may create one', async () => {
    const tools = await withFile('one two three');
    fs.symlinkSync('a', tools.file('soft'));
    fs.linkSync(tools.file('a'), tools.file('hard'));
    const edits = [{ old_string: 'one', new_string: '1' }, edit('soft', '1 two', '12'), edit('hard', 'three', '3')];
    const result = await tools.editMany([...edits, edit('b', '', 'x'), edit('b', 'x', 'y')], { path: 'a' });
    expect(result).toBe('Edited a in 3 places.\nWrote b.');
    expect(['a', 'hard', 'b'].map(tools.text)).toEqual(['12 3', '12 3', 'y']);
  });

  test('change nothing if one fails, and name each that does', async () => {
    const tools = await withFile('x x y');
    const edits = [edit('a', 'y', 'z'), edit('a', 'x', 'z'), edit('b', 'x', 'z'), edit('a', 'q', 'z')];
    await expect(tools.editMany(edits)).rejects.toThrow(
      /^No file was changed.*\nEdit 2: .*2 times.*\nEdit 3: b does not exist.*\nEdit 4: old_string is not in a/,
    );
    expect(tools.text('a')).toBe('x x y');
  });

  test('put earlier files back and remove their new folders when a write fails', async () => {
    const tools = await withFile('one');
    fs.mkdirSync(tools.file('empty'));
    const created = ['new/x/f', 'new/y/f', 'empty/z/f'].map((path) => edit(path, '', 'text'));
    const edits = [edit('a', 'one', '1'), ...created, edit('b', '', 'a file'), edit('b/c', '', 'not in a folder')];
    await expect(tools.editMany(edits)).rejects.toThrow(/Could not write b\/c[^]*No other file has changed/);
    expect(fs.readdirSync(tools.file('.'), { recursive: true })).toEqual(['a', 'empty']);
    expect(tools.text('a')).toBe('one');
  });

  test.each([
    [[{ old_string: 'a', new_string: 'b' }], {}, /path[^]*missing/],
    [[], { path: 'a' }, /old_string[^]*missing/],
    [[edit('a', 'a', 'b')], edit('a', 'c', 'd'), /into this list/],
  ])('are refused as %j with %j', async (edits, more, message) => {
    await expect(openFileTools().editMany(edits, more)).rejects.toThrow(message);
  });
});
