import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

const content = { output_mode: 'content' };
const names = { output_mode: 'files_with_matches' };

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
    expect((await project(TREE).grep('hit', { ...names, ...input })).replaceAll('\n', ' ')).toBe(expected);
  });

  test('shows context, and pages', async () => {
    const tools = project({ a: '1\r\nx\r\n3\r\n4\r\n5\r\nx\r\n', 'b:1\nc': 'x\n' });
    expect(await tools.grep('^x$', { ...content, '-B': 1 })).toBe('a\n1-1\n2:x\n--\n5-5\n6:x\nb:1\nc\n1:x');
    expect(await tools.grep('x', { ...content, '-n': false, head_limit: 1, offset: 1 })).toMatch(/^a\n:x\n.*offset 2/);
  });

  test('takes any pattern', async () => {
    const tools = project({ a: '--pre=x $(id)\r\nfoo\r\nbar\r\n', bin: 'foo\0' });
    expect(await tools.grep('--pre=x', names)).toBe('a');
    expect(await tools.grep('(?<=f)oo', content)).toBe('a\n2:foo');
    expect(await tools.grep('foo\\nbar', { ...content, multiline: true })).toBe('a\n2:foo\n3:bar');
    expect(await tools.grep('foo', { ...content, path: 'bin' })).toBe('bin: binary file matches');
    await expect(tools.grep('foo(')).rejects.toThrow(/unclosed group[^]*backslash/);
    await expect(tools.grep('foo\\nbar')).rejects.toThrow('Set multiline');
    await expect(tools.grep('foo', { type: 'nonsense' })).rejects.toThrow('nonsense');
    await expect(tools.grep('foo', { path: 'missing' })).rejects.toThrow('does not exist');
  });

  test('finds carriage returns', async () => {
    const tools = project({ dos: 'a\r\n', unix: 'a\n' });
    const patterns = ['\\r$', '\r', 'a\\x0D', '^[^\\r]$'];
    expect(await tools.grepMany(patterns.map((pattern) => ({ pattern, ...names })))).toEqual([
      'dos',
      'dos',
      'dos',
      'dos\nunix',
    ]);
  });

  test.runIf(process.platform === 'linux')('reports a match in a file whose name is not UTF-8', async () => {
    const tools = project({});
    fs.writeFileSync(Buffer.from(tools.file('caf\xe9'), 'latin1'), 'hit');
    expect(await tools.grep('hit', content)).toBe('caf\ufffd: matches, but its name is not UTF-8');
  });

  test('shows a window around a match in a huge line', async () => {
    const tools = project({ a: `\ufefffirst\n${'é '.repeat(300_000)}NEEDLE${' b'.repeat(300_000)}\n` });
    expect(await tools.grep('NEEDLE', content)).toMatch(/^a\n2:…[é ]{90,110}NEEDLE[ b]{344}…$/);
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
    expect(await tools.grep('hit', { ...input, ...content })).toBe('sub/ok\n1:hit');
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
  expect([await tools.grep('hit', { path, ...names }), await tools.glob(`${path}/**/*.js`)]).toEqual(
    Array(2).fill(`${path}/${file}`),
  );
});

test.each(['*.o', '*\n!*/\n!*.c', '/*\n!/src\n*.o'])(
  'naming a folder that %j leaves in keeps the rules',
  async (rules) => {
    const tools = project({ '.gitignore': rules, 'src/a.c': 'hit', 'src/a.o': 'hit' });
    expect(await tools.grep('hit', { path: 'src', ...names })).toBe('src/a.c');
    expect(await tools.grep('hit', names)).toBe('src/a.c');
  },
);

test('asking for context asks for lines', async () => {
  expect(await project({ a: 'one\ntwo\n' }).grep('two', { '-B': 1 })).toBe('a\n1-one\n2:two');
});

test('a project is not hidden by a .gitignore above it', async () => {
  const tools = project({ '../.gitignore': '*', '.gitignore': '*.o', 'src/a.c': 'hit', 'src/a.o': 'hit' });
  expect(await tools.grep('hit', names)).toBe('src/a.c');
  expect(await tools.glob('a.*')).toBe('src/a.c');
});

test('with no mode, a few matches show as lines and many as files', async () => {
  const tools = project({ a: 'few\n'.repeat(2), b: 'many\n'.repeat(41) });
  expect(await tools.grep('few')).toBe('a\n1:few\n2:few');
  expect(await tools.grep('few|many')).toBe('a\nb');
});

describe('the enclosing definition', () => {
  test.each([
    ['export async function f(a) {', '  if (a) {\n    run(() => {\n      hit();'],
    ['export const f = async (a: A): Promise<B> => {', '  for (;;) {\n\n    hit();'],
    ['var f = function (a) {', '// note\n    hit();'],
    ['  async #load<T>(a: T): Promise<void> {', '    switch (a) {\n      case 1:\n        hit();'],
    ['export function f(', '  a: A,\n): B {\n  hit();'],
    ["test('adds', async () => {", '  hit();'],
    ['    def f(self):', '        with a as b:\n            hit()'],
    ['func (s *Server) Run(a int) error {', '\tgo func() {\n\t\thit()'],
    ['pub(crate) fn f<T>(a: T)', 'where\n    T: A,\n{\n    hit();'],
    ['    public static Map<A, B> f(int a) throws E {', '        try (var a = b()) {\n            hit();'],
    ['static char *f(int a)', '{\n#if A\nagain:\n\thit();'],
    ['  def self.valid?(a)', '    a.each do |b|\n      hit'],
    ['class A(B):', '    def f(self):\n        pass\n    hit = 1'],
  ])('is %s', async (definition, body) => {
    for (const ending of ['\n', '\r\n']) {
      const tools = project({ a: `\ufeff${definition}\n${body}\n`.replaceAll('\n', ending) });
      const lines = body.split('\n');
      expect(await tools.grep('hit')).toBe(`a\n1=${definition}\n${lines.length + 1}:${lines.at(-1)}`);
    }
  });

  test('shows once, again on the next page, and not for a line that is outside it', async () => {
    const tools = project({ a: 'def f():\n  hit\n  x\n  hit\n\nif a:\n  hit\n' });
    expect(await tools.grep('hit')).toBe('a\n1=def f():\n2:  hit\n4:  hit\n7:  hit');
    expect(await tools.grep('hit', { ...content, offset: 1 })).toBe('a\n1=def f():\n4:  hit\n7:  hit');
    expect(await tools.grep('x', { '-B': 2 })).toBe('a\n1-def f():\n2-  hit\n3:  x');
  });
});
