import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

const content = { output_mode: 'content' };

function project(files) {
  const tools = openFileTools();
  for (const [name, text] of Object.entries(files)) tools.put(name, text);
  return tools;
}

const TREE = {
  '.gitignore': 'dist/\nmade.ts\n',
  '.git/config': 'hit',
  '.github/ci.yml': 'hit',
  'dist/out.ts': 'hit',
  'made.ts': 'hit',
  'top.ts': 'hit',
  'src/a.ts': 'hit\nHIT\nhit',
  'src/app/[id]/(x)/page.tsx': 'hit',
};

describe('grep_search', () => {
  test.each([
    [{}, '.github/ci.yml src/a.ts src/app/[id]/(x)/page.tsx top.ts'],
    [{ glob: '**/*' }, '.github/ci.yml src/a.ts src/app/[id]/(x)/page.tsx top.ts'],
    [{ glob: '*.ts' }, 'src/a.ts top.ts'],
    [{ glob: '*.{yml,tsx}, top.*' }, '.github/ci.yml src/app/[id]/(x)/page.tsx top.ts'],
    [{ glob: '!src' }, '.github/ci.yml top.ts'],
    [{ glob: 'src/*.ts', path: 'src' }, 'src/a.ts'],
    [{ type: 'yaml' }, '.github/ci.yml'],
    [{ path: 'dist' }, 'dist/out.ts'],
    [{ path: 'src/a.ts', output_mode: 'count', '-i': true }, 'src/a.ts:3'],
    [{ glob: '*.ts', output_mode: 'count' }, 'src/a.ts:2 top.ts:1'],
  ])('with %j', async (input, expected) => {
    expect((await project(TREE).grep('hit', input)).replaceAll('\n', ' ')).toBe(expected);
  });

  test('shows context, and pages', async () => {
    const tools = project({ a: '1\r\nx\r\n3\r\n4\r\n5\r\nx\r\n', 'b:1\nc': 'x\n' });
    expect(await tools.grep('^x$', { ...content, '-B': 1 })).toBe('a-1-1\na:2:x\n--\na-5-5\na:6:x\n--\nb:1\nc:1:x');
    expect(await tools.grep('x', { ...content, '-n': false, head_limit: 1, offset: 1 })).toMatch(/^a:x\n.*offset 2/);
  });

  test('takes any pattern', async () => {
    const tools = project({ a: '--pre=x $(id)\r\nfoo\r\nbar\r\n', bin: 'foo\0' });
    expect(await tools.grep('--pre=x')).toBe('a');
    expect(await tools.grep('(?<=f)oo', content)).toBe('a:2:foo');
    expect(await tools.grep('foo\\nbar', { ...content, multiline: true })).toBe('a:2:foo\na:3:bar');
    expect(await tools.grep('foo', { ...content, path: 'bin' })).toBe('bin: binary file matches');
    await expect(tools.grep('foo(')).rejects.toThrow(/unclosed group[^]*backslash/);
    await expect(tools.grep('foo\\nbar')).rejects.toThrow('Set multiline');
    await expect(tools.grep('foo', { type: 'nonsense' })).rejects.toThrow('nonsense');
    await expect(tools.grep('foo', { path: 'missing' })).rejects.toThrow('does not exist');
  });

  test('finds carriage returns', async () => {
    const tools = project({ dos: 'a\r\n', unix: 'a\n' });
    const patterns = ['\\r$', '\r', 'a\\x0D', '^[^\\r]$'];
    expect(await tools.grepMany(patterns.map((pattern) => ({ pattern })))).toEqual(['dos', 'dos', 'dos', 'dos\nunix']);
  });

  test.runIf(process.platform === 'linux')('reports a match in a file whose name is not UTF-8', async () => {
    const tools = project({});
    fs.writeFileSync(Buffer.from(tools.file('caf\xe9'), 'latin1'), 'hit');
    expect(await tools.grep('hit', content)).toBe('caf\ufffd: matches, but its name is not UTF-8');
  });

  test('shows a window around a match in a huge line', async () => {
    const tools = project({ a: `\ufefffirst\n${'é '.repeat(300_000)}NEEDLE${' b'.repeat(300_000)}\n` });
    expect(await tools.grep('NEEDLE', content)).toMatch(/^a:2:…[é ]{90,110}NEEDLE[ b]{344}…$/);
  });

  test('gives several searches the results that each gives alone', async () => {
    const tools = project({ ...TREE, 'other.md': 'one\ntwo two\n' });
    const inputs = [
      { pattern: '(?i)ONE', ...content },
      { pattern: 'HIT', output_mode: 'count' },
      { pattern: 'two' },
      { pattern: 'absent', ...content },
      { pattern: 'hit', glob: '*.ts', ...content },
    ];
    const alone = await Promise.all(inputs.map(({ pattern, ...more }) => tools.grep(pattern, more)));
    expect(await tools.grepMany(inputs)).toEqual(alone);
    const [bad, ...rest] = await tools.grepMany([{ pattern: '(' }, ...inputs]);
    expect(bad.isError).toBe(true);
    expect(rest).toEqual(alone);
  });
});

describe('glob_search', () => {
  test.each([
    ['*.ts', 'src/a.ts top.ts'],
    ['./*.ts', 'top.ts'],
    ['src/*', 'src/a.ts'],
    ['src/', 'src/a.ts src/app/[id]/(x)/page.tsx'],
    ['**/*', '.github/ci.yml .gitignore src/a.ts src/app/[id]/(x)/page.tsx top.ts'],
    ['src/app/[id]/(x)/*.tsx', 'src/app/[id]/(x)/page.tsx'],
    ['{src,.github}/*.{ts,yml}', '.github/ci.yml src/a.ts'],
    ['~/project/src/*.ts', 'src/a.ts'],
    ['dist/**', 'dist/out.ts'],
    ['src/*.{ts}', 'src/a.ts'],
    ['src/*.{js, ts}', 'src/a.ts'],
    ['src/*/**/*.ts*', 'src/app/[id]/(x)/page.tsx'],
    ['!(top).ts', 'src/a.ts'],
  ])('finds %s', async (pattern, expected) => {
    expect((await project(TREE).glob(pattern)).split('\n').sort().join(' ')).toBe(expected);
  });

  test('lists the newest first, and says when there are more', async () => {
    const tools = project(Object.fromEntries(Array.from({ length: 210 }, (_, index) => [`f${index}`, ''])));
    fs.utimesSync(tools.file('f99'), new Date(), new Date(Date.now() + 60_000));
    expect(await tools.glob('f*')).toMatch(/^f99\n[^]*200 of 210/);
  });
});

test('no spelling of a search reveals a hidden path', async () => {
  const tools = project({ 'keys/id': 'hit', 'sub/.env': 'hit', 'sub/ok': 'hit' });
  fs.symlinkSync('sub', tools.file('alias'));
  tools.context.hiddenPaths = [tools.file('keys'), tools.file('**/.env')];
  for (const input of [{}, { path: 'alias' }, { path: 'keys/..' }, { path: '~' }, { glob: '{.env,id,ok}' }]) {
    expect(await tools.grep('hit', { ...input, ...content })).toBe('sub/ok:1:hit');
    expect(await tools.grep('hit', { ...input, output_mode: 'count' })).toBe('sub/ok:1');
  }
  expect(await tools.glob('**')).toBe('sub/ok');
  expect(await tools.glob('alias/*')).toBe('sub/ok');
});

test('a .gitignore counts outside a repository, and not from above one', async () => {
  const tools = project({ '.gitignore': '*.log', 'a.log': '', 'inner/.git/HEAD': '', 'inner/b.log': '' });
  expect(await tools.glob('a.log')).toContain('No files');
  expect(await tools.glob('*.log', { path: 'inner' })).toBe('inner/b.log');
});

test.each([
  ['a package whose files other rules hide', { '.gitignore': 'node_modules/\ndist' }, 'node_modules/p', 'dist/a.js'],
  ['a folder whose contents are ignored', { '.gitignore': '\ufeffout/*\r\n!out/.gitkeep\r\n' }, 'out', 'a.js'],
  ['a folder that ignores itself', { '.gitignore': '.venv', '.venv/.gitignore': '*' }, '.venv', 'lib/a.js'],
  ['a folder inside one', { '.venv/.gitignore': '*' }, '.venv/lib', 'a.js'],
])('naming %s searches it', async (_name, rules, path, file) => {
  const tools = project({ ...rules, [`${path}/${file}`]: 'hit' });
  expect(await tools.grep('hit')).toContain('No matches');
  expect([await tools.grep('hit', { path }), await tools.glob(`${path}/**/*.js`)]).toEqual(
    Array(2).fill(`${path}/${file}`),
  );
});

test.each(['*.o', '*\n!*/\n!*.c', '/*\n!/src\n*.o'])(
  'naming a folder that %j leaves in keeps the rules',
  async (rules) => {
    const tools = project({ '.gitignore': rules, 'src/a.c': 'hit', 'src/a.o': 'hit' });
    expect(await tools.grep('hit', { path: 'src' })).toBe('src/a.c');
    expect(await tools.grep('hit')).toBe('src/a.c');
  },
);

test('asking for context asks for lines', async () => {
  expect(await project({ a: 'one\ntwo\n' }).grep('two', { '-B': 1 })).toBe('a-1-one\na:2:two');
});

test('a project is not hidden by a .gitignore above it', async () => {
  const tools = project({ '../.gitignore': '*', '.gitignore': '*.o', 'src/a.c': 'hit', 'src/a.o': 'hit' });
  expect(await tools.grep('hit')).toBe('src/a.c');
  expect(await tools.glob('a.*')).toBe('src/a.c');
});
