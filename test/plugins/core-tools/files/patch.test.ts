import fs from 'node:fs';
import { structuredPatch } from 'diff';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planPatch } from '../../../../src/plugins/core-tools/files/patch/plan.ts';
import { openFileTools, patchOf } from '../../../support/file-tools.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const update = (hunks) => patchOf('*** Update File: a', hunks);
const TWO_FUNCTIONS = 'def f():\n    return 1\n\ndef g():\n    return 1\n';
const TWO_CLASSES = 'class A:\n  def run():\n    x\nclass B:\n  def run():\n    x\n';

function withFile(content) {
  const tools = openFileTools();
  tools.put('a', content);
  return tools;
}

describe('a hunk', () => {
  test.each([
    ['with context', 'a\nb\nc\n', '@@\n a\n-b\n+B\n c', 'a\nB\nc\n'],
    ['with no first @@', 'a\nb\n', '-a\n+A\n@@\n-b\n+B', 'A\nB\n'],
    ['matches whole lines only', 'ab\nb\n', '-b\n+c', 'ab\nc\n'],
    ['with a blank context line that lacks its space', 'a\n\nb\n', ' a\n\n-b\n+B', 'a\n\nB\n'],
    ['with context that lacks its space', 'f() {\n  a\n}\n', 'f() {\n  a\n+  b\n}', 'f() {\n  a\n  b\n}\n'],
    ['set apart by empty lines', 'a\nb\n', '\n@@\n-a\n+A\n\n@@\n-b\n+B\n', 'A\nB\n'],
    ['with context after the last line break', 'a\nb\n', '-b\n+B\n ', 'a\nB\n'],
    [
      'under a header',
      TWO_FUNCTIONS,
      '@@ def g():\n-    return 1\n+    return 2',
      TWO_FUNCTIONS.replace(/1\n$/, '2\n'),
    ],
    [
      'under a part of a line',
      TWO_FUNCTIONS,
      '@@ def f\n-    return 1\n+    pass',
      TWO_FUNCTIONS.replace('return 1', 'pass'),
    ],
    [
      'under nested headers',
      TWO_CLASSES,
      '@@ class B\n@@   def run():\n-    x\n+    y',
      TWO_CLASSES.replace(/x\n$/, 'y\n'),
    ],
    ['that repeats its header', 'x\nb\nx\n', '@@ b\n b\n-x\n+y', 'x\nb\ny\n'],
    ['after one that only has context', 'x\nb\nx\nx\n', '@@\n b\n@@\n-x\n+y', 'x\nb\ny\nx\n'],
    ['with line numbers', 'x\nx\nx\n', '@@ -2,1 +2,1 @@\n-x\n+y', 'x\ny\nx\n'],
    ['with wrong line numbers', 'a\nb\n', '@@ -40 +40 @@\n-b\n+y', 'a\ny\n'],
    ['with numbers and a header', 'x\nb\nx\n', '@@ -9,1 +9,1 @@ b\n-x\n+y', 'x\nb\ny\n'],
    ['with a bare number', 'x\nx\n', '@@ line 2\n-x\n+y', 'x\ny\n'],
    ['under the header of a unified diff', 'a\n', '--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b', 'b\n'],
    ['at the end of the file', 'x\nx\n', '-x\n+y\n*** End of File', 'x\ny\n'],
    ['placed by the one before it', 'x\nb\nx\n', '-b\n+B\n@@\n-x\n+y', 'x\nB\ny\n'],
    ['for each of several equal places', 'x\nx\nx\n', '-x\n+1\n@@\n-x\n+2\n@@\n-x\n+3', '1\n2\n3\n'],
    ['that shares context with the next', 'a\nb\nc\n', '-a\n+A\n b\n@@\n b\n-c\n+C', 'A\nb\nC\n'],
    ['in an empty file', '', '+a', 'a\n'],
    ['that empties a file', 'a', '-a', ''],
    [
      'with markers as content',
      '*** End Patch\n@@\n',
      ' *** End Patch\n-@@\n+*** Delete File: a',
      '*** End Patch\n*** Delete File: a\n',
    ],
    ['with trailing blanks left out', 'a  \nb\t\n', ' a\n-b\n+c', 'a  \nc\n'],
    ['with plain punctuation', '“a” — b\nc\n', ' "a" - b\n-c\n+d', '“a” — b\nd\n'],
    ['with spaces for tabs', 'f\n\ta\n\t\tb\n', '+    z\n     a\n-        b\n+        c', 'f\n\tz\n\ta\n\t\tc\n'],
    ['whose context alone is indented wrongly', '    a\n    b\n', '   a\n-    b\n+    c\n+  d', '    a\n    c\n  d\n'],
    ['keeps CRLF', 'a\r\nb\r\n', '+0\n a\n-b\n+c\n+d', '0\r\na\r\nc\r\nd\r\n'],
    ['keeps mixed endings', 'a\r\nb\nc\r\n', ' a\n-b\n+B\n c', 'a\r\nB\nc\r\n'],
    ['keeps CR', 'a\rb\r', ' a\n+x\n b', 'a\rx\rb\r'],
    ['keeps a last CR', 'a\nb\r', '-a\n+x', 'x\nb\r'],
    ['keeps a missing final newline', 'a\r\nb', ' b\n+c', 'a\r\nb\r\nc'],
    ['adds a final newline', 'a', '-a\n\\ No newline at end of file\n+a', 'a\n'],
    ['removes a final newline', 'a\n', '-a\n+a\n\\ No newline at end of file', 'a'],
    ['keeps a BOM', '\ufeffa\n', '-a\n+b', '\ufeffb\n'],
    ['keeps UTF-16', utf16('é\r\n'), ' é\n+😀', utf16('é\r\n😀\r\n')],
    ['keeps stray bytes', latin1('caf\xe9 = 1\n'), '-caf\ufffd = 1\n+caf\ufffd = 2', latin1('caf\xe9 = 2\n')],
  ])('%s', async (_, before, hunks, after) => {
    const tools = withFile(before);
    await tools.patch(update(hunks));
    expect(tools.bytes('a')).toBe(Buffer.from(after).toString('latin1'));
  });

  test.each([
    ['no context', 'a\nb\n', '+c', 'a\nb\nc\n', /went to the end\.\n1\ta\n2\tb\n3\tc$/],
    ['only a header', 'a\nb\n', '@@ a\n+c', 'a\nc\nb\n', /right after its @@ line\.\n1\ta\n2\tc/],
    ['only numbers', 'a\nb\n', '@@ -1,0 +2 @@\n+c', 'a\nc\nb\n', /went after line 1\./],
    ['a header that is not there', 'a\nb\n', '@@ class C\n-b\n+c', 'a\nc\n', /@@ line that was not found/],
    ['two places under its header', 'a\nx\nx\n', '@@ a\n-x\n+y', 'a\ny\nx\n', /at line 2\. Hunk 1 also fits elsewhere/],
    ['its place before the last one', 'a\nb\n', '-b\n+B\n@@\n-a\n+A', 'A\nB\n', /Hunk 2 went before the hunk/],
    ['other indentation', '    a\n', '-  a\n+  b', '    b\n', /in indentation\.\n1\t {4}b$/],
  ])('says and shows what it assumed for one with %s', async (_, before, hunks, after, report) => {
    const tools = withFile(before);
    await tools.read('a');
    expect(await tools.patch(update(hunks))).toMatch(report);
    expect(tools.text('a')).toBe(after);
  });

  test.each([
    ['fits twice', 'x\nb\nx\n', '-x\n+y', /Hunk 1 fits 2 places in a, at lines 1, 3/],
    ['fits twice after the one before it', 'a\nx\nx\n', '-a\n+A\n@@\n-x\n+y', /Hunk 2 fits 2 places/],
    ['fits twice but for an empty line after it', 'x\n\nx\n', '-x\n+y\n', /fits 2 places/],
    ['fits twice, and neither at its line', 'x\nb\nx\n', '@@ -2 +2 @@\n-x\n+y', /fits 2 places/],
    ['has a header that fits twice', TWO_CLASSES, '@@ def run():\n-    x\n+    y', /at lines 3, 6/],
    ['fits twice under a header that is not there', TWO_CLASSES, '@@ class A\n@@ def go\n-    x\n+    y', /fits 2/],
    ['fits only before its header', 'x\nb\n', '@@ b\n-x\n+y', /only before its @@ line, at line 1/],
    ['has nothing but a header that is not there', 'a\n', '@@ b\n+x', /its @@ line is not in a/],
    ['overlaps another', 'a\nb\n', '-a\n-b\n+c\n@@\n-b\n+d', /Hunk 1 and Hunk 2 change the same lines/],
    ['is not there', 'const total = 1;\n', '-const totals = 1;\n+x', /nearest lines are:\n1\tconst total = 1;/],
    ['lacks the + of a new line', 'a\n', ' a\n+b\nc', /Hunk 1's old text is not in a/],
    ['is nested differently', 'if a:\n  b\nc\n', ' if a:\n     b\n-    c\n+    d', /Hunk 1 of a: .*nested differently/],
    ['is for a binary file', 'a\n\0', '-a\n+b', /binary file/],
  ])('is refused when it %s', async (_, before, hunks, error) => {
    const tools = withFile(before);
    await expect(tools.patch(update(hunks))).rejects.toThrow(error);
    expect(tools.text('a')).toBe(before);
  });

  test('among thousands in a large file can be interrupted', async () => {
    const numbers = (count) => Array.from({ length: count }, (_, index) => index);
    const before = numbers(100_000)
      .map((number) => `value ${number} = 0\n`)
      .join('');
    const tools = withFile(before);
    tools.context.signal = AbortSignal.timeout(50);
    const hunks = numbers(5000).map((number) => `@@ value ${number}\n+x`);
    await expect(tools.patch(update(hunks.join('\n')))).rejects.toThrow(/^The operation was aborted/);
    expect(tools.text('a')).toBe(before);
  });

  test('shows the lines around it only where the model has not read them', async () => {
    const tools = withFile('a\nb\n');
    expect(await tools.patch(update('-a\n+A'))).toBe('Edited a at line 1.\n1\tA\n2\tb');
    await tools.read('a');
    expect(await tools.patch(update('-A\n+1\n@@\n-b\n+2'))).toBe('Edited a at lines 1, 2.');
  });
});

describe('the text of a patch', () => {
  const patch = update('@@\n-a\n+b');

  test.each([
    ['a heredoc', `apply_patch <<'EOF'\n${patch}\nEOF\n`],
    ['a bare heredoc', `<<"PATCH"\n${patch}\nPATCH`],
    ['a fence', `\n\`\`\`diff\n${patch}\n\`\`\`\n`],
    ['CRLF', `${patch}\n`.replaceAll('\n', '\r\n')],
    ['no first line', patch.replace('*** Begin Patch\n', '')],
    ['stars after its markers', patch.replaceAll('Patch', 'Patch ***')],
    ['a move to the same path', patch.replace('@@', '*** Move to: a\n@@')],
    ['two patches', `${update('-a\n+x')}\n${update('-x\n+b')}`],
    ['two sections for one file', patchOf('*** Update File: a', '-a', '+x', '*** Update File: ./a', '-x', '+b')],
  ])('may have %s', async (_, input) => {
    const tools = withFile('a\n');
    await tools.patch(input);
    expect(tools.text('a')).toBe('b\n');
  });

  test.each([
    ['was cut off', patch.replace('\n+b\n*** End Patch', ''), /cut off/],
    ['changes folder first', `cd sub && apply_patch <<'EOF'\n${patch}\nEOF`, /line 1 of the patch, "cd sub/],
    ['goes on after its end', `${patch}\n+c`, /line 7 of the patch, "\+c", is in no/],
    ['is a unified diff', '--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n', /is in no "\*\*\* Add File:"/],
    ['is empty', patchOf(), /names no file/],
    ['has an unknown marker', update('*** Rename to: b'), /is no marker/],
    ['changes no line', update('@@\n a'), /has no line that starts with/],
    ['has a new file without its pluses', patchOf('*** Add File: b', '+x', 'y'), /line 4 .* must start with \+/],
    ['has lines under a deletion', patchOf('*** Delete File: a', '-a'), /takes no lines/],
  ])('is refused when it %s', async (_, input, error) => {
    await expect(withFile('a\n').patch(input)).rejects.toThrow(error);
  });
});

describe('whole files', () => {
  test('are added, moved and deleted', async () => {
    const tools = withFile(utf16('a\r\n'));
    tools.put('old', 'x');
    tools.put('image', latin1('\0\xff'));
    fs.chmodSync(tools.file('a'), 0o751);
    const report = await tools.patch(
      patchOf(
        `*** Add File: ${tools.file('new/one')}\n+1\n\n+2\n`,
        '*** Add File: empty',
        '*** Add File: run.bat\n+x\r\n+y\n\\ No newline at end of file',
        '*** Update File: a\n*** Move to: sub/b\n@@\n-a\n+b',
        '*** Update File: image\n*** Move to: image2',
        '*** Delete File: old',
      ),
    );
    expect(report.split('\n')).toEqual([
      'Created new/one.',
      'Created empty.',
      'Created run.bat.',
      'Moved a to sub/b, and edited it at line 1.',
      '1\tb',
      'Moved image to image2.',
      'Deleted old.',
    ]);
    expect(fs.readdirSync(tools.file('.')).sort()).toEqual(['empty', 'image2', 'new', 'run.bat', 'sub']);
    expect(['new/one', 'empty', 'run.bat', 'image2'].map(tools.bytes)).toEqual(['1\n\n2\n', '', 'x\r\ny', '\0\xff']);
    expect(fs.readFileSync(tools.file('sub/b'))).toEqual(utf16('b\r\n'));
    expect(fs.statSync(tools.file('sub/b')).mode & 0o777).toBe(0o751);
  });

  test('can change places', async () => {
    const tools = withFile('1');
    tools.put('b', '2');
    const move = (from, to) => `*** Update File: ${from}\n*** Move to: ${to}`;
    await tools.patch(patchOf(move('a', 't'), move('b', 'a'), move('t', 'b')));
    expect(fs.readdirSync(tools.file('.')).map(tools.text)).toEqual(['2', '1']);
  });

  test.each([
    ['an addition', '*** Add File: a\n+new'],
    ['a move', '*** Update File: b\n*** Move to: a'],
  ])('are replaced by %s only once they have been read', async (_, section) => {
    const tools = withFile('old\n');
    tools.put('b', 'new\n');
    await expect(tools.patch(patchOf(section))).rejects.toThrow(/a already exists\. a has not been read/);
    await tools.read('a');
    await tools.patch(patchOf(section));
    expect(tools.text('a')).toBe('new\n');
  });

  test('are written again in their own style after a deletion, and then count as known', async () => {
    const tools = withFile('\ufeffold\r\n');
    await tools.patch(patchOf('*** Delete File: a', '*** Add File: a', '+new'));
    expect(tools.text('a')).toBe('\ufeffnew\r\n');
    expect(await tools.patch(patchOf('*** Add File: a', '+again'))).toBe('Wrote a.');
  });

  test.each([
    ['a soft link', '*** Delete File: soft', /soft link/],
    ['a soft link that is moved', '*** Update File: soft\n*** Move to: b', /soft link/],
    ['a folder', '*** Delete File: .', /is a folder/],
    ['a missing file', '*** Delete File: hart', /hart does not exist\. Did you mean hard\?/],
    ['two names of one file', '*** Update File: a\n-a\n+b\n*** Delete File: hard', /hard links to one file/],
    ['a file that has gone', '*** Delete File: a\n*** Update File: a\n-a\n+b', /already deleted or moved a/],
    ['a file that is added twice', '*** Add File: b\n+1\n*** Add File: b\n+2', /overwrite what it has just written/],
  ])('stay when the patch names %s', async (_, section, error) => {
    const tools = withFile('a\n');
    fs.symlinkSync('a', tools.file('soft'));
    fs.linkSync(tools.file('a'), tools.file('hard'));
    await expect(tools.patch(patchOf(section))).rejects.toThrow(error);
    expect(fs.readdirSync(tools.file('.')).map(tools.text)).toEqual(['a\n', 'a\n', 'a\n']);
  });

  test('all stay when some hunks fail, and the error names each', async () => {
    const tools = withFile('a\n');
    tools.put('b', 'b\n');
    const patch = patchOf('*** Add File: c', '*** Delete File: b', '*** Update File: a\n-x\n@@\n-a\n@@\n-y');
    await expect(tools.patch(patch)).rejects.toThrow(/^No file was changed.*\nHunk 1's .*\nHunk 3's /s);
    expect(fs.readdirSync(tools.file('.')).map(tools.text)).toEqual(['a\n', 'b\n']);
  });

  test('are put back when a later write fails', async () => {
    const tools = withFile('a\n');
    tools.put('b', 'b\n');
    const patch = patchOf('*** Update File: a\n*** Move to: sub/c', '*** Update File: b\n-b', '*** Add File: b/d');
    await expect(tools.patch(patch)).rejects.toThrow(/Could not write b\/d.*No other file has changed/s);
    expect(fs.readdirSync(tools.file('.')).map(tools.text)).toEqual(['a\n', 'b\n']);
  });

  test('are put back with their mode when a later removal fails', async () => {
    const tools = withFile('a\n');
    tools.put('b', 'b\n');
    fs.chmodSync(tools.file('a'), 0o750);
    const changes = ['a', 'b'].map((path) => ({ path, content: '', deleted: true }));
    const change = await planPatch({ changes }, tools.context);
    fs.rmSync(tools.file('b'));
    expect(() => change.apply()).toThrow(/not remove b/);
    expect([tools.text('a'), fs.statSync(tools.file('a')).mode & 0o777]).toEqual(['a\n', 0o750]);
  });
});

describe('a patch made from two texts', () => {
  const line = fc.constantFrom(
    '',
    'a',
    'b',
    '  a',
    '\ta',
    'a ',
    '}',
    '+x',
    '-x',
    '@@',
    '*** End Patch',
    '“a”',
    '"a"',
    'é',
  );
  const texts = fc.array(
    fc.tuple(line, fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, fc.array(line, { maxLength: 2 }))),
    {
      maxLength: 30,
      size: 'max',
    },
  );

  async function check(header, context) {
    const tools = openFileTools();
    let applied = 0;
    const property = fc.asyncProperty(texts, fc.constantFrom('\n', '\r\n'), context, async (rows, ending, lines) => {
      const join = (list, end = '\n') => list.map((each) => each + end).join('');
      const [before, after] = [rows.map(([old]) => old), rows.flatMap(([old, others]) => others ?? [old])];
      const { hunks } = structuredPatch('', '', join(before), join(after), '', '', { context: lines });
      fc.pre(hunks.length > 0 && before.length > 0);
      tools.put('a', join(before, ending));
      const patch = update(hunks.flatMap((hunk) => [header(hunk), ...hunk.lines]).join('\n'));
      const outcome = await tools.patch(patch).catch(String);
      expect(outcome).toMatch(/^Edited a|^Error.*fits \d+ places/s);
      const isApplied = outcome.startsWith('Edited');
      expect(tools.text('a')).toBe(join(isApplied ? after : before, ending));
      applied += Number(isApplied);
    });
    await fc.assert(property, { seed: 16, numRuns: 500 });
    return applied;
  }

  test('turns one into the other when it has line numbers', async () => {
    const header = ({ oldStart, oldLines }) => `@@ -${oldLines === 0 ? oldStart - 1 : oldStart},${oldLines} +1 @@`;
    expect(await check(header, fc.integer({ min: 0, max: 3 }))).toBe(500);
  });

  test('does so without them, or is refused as unclear, and never gives a third text', async () => {
    expect(await check(() => '@@', fc.integer({ min: 1, max: 3 }))).toBeGreaterThan(450);
  });
});
