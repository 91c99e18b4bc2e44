import { expect, test } from 'vitest';
import { openFileTools } from '../../../support/file-tools.ts';

function withFile(name, text) {
  const tools = openFileTools();
  tools.put(name, text);
  return {
    outline: (more = {}) => tools.read(name, { outline: true, ...more }),
    read: (more) => tools.read(name, more),
  };
}

const TYPESCRIPT = `import a from 'a';
export class Parser<T> {
  /** Reads. */
  parse(text: string): T {
    const local = '}';
  }
}
export const run = async () => {
  parse();
};
test('it runs', () => {});
`;

test.each([
  ['LF', TYPESCRIPT],
  ['CRLF and a BOM', `\ufeff${TYPESCRIPT.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${TYPESCRIPT}`, 'utf16le')],
])('outlines a file with %s, and reads a symbol with its comment', async (_, text) => {
  const file = withFile('a.ts', text);
  expect(await file.outline()).toBe(
    "2-7\texport class Parser<T>\n4-6\t parse(text: string): T\n8-10\texport const run = async () =>\n11\ttest('it runs', () => {});",
  );
  expect(await file.read({ symbol: 'Parser.parse' })).toBe(
    "3\t  /** Reads. */\n4\t  parse(text: string): T {\n5\t    const local = '}';\n6\t  }",
  );
});

test.each([
  ['a.js', 'let a;\nA.prototype.f = function () {\n};\nlet b;', 'A.f', [2, 3]],
  ['a.tsx', 'let a;\nfunction F(): A {\n  return <p>}</p>;\n}\nlet b;', 'F', [2, 3, 4]],
  ['a.py', 'class A:\n  @cached\n  def f(self):\n    pass\n\n  def g(self): pass\ndef f(): pass', 'A.f', [2, 3, 4]],
  ['a.go', 'package a\nfunc (s *S[T]) F() {\n}\nfunc (o O) F() {}', '(*S).F', [2, 3]],
  ['a.go', 'package a\nfunc (s *S[T]) F() {\n}\nfunc G() {}\nfunc (o O) F() {}', 'F', [2, 3, 5]],
  ['a.rs', 'impl<T> Tr for S<T> {\n  #[inline]\n  fn f() {\n  }\n}\nfn f() {}', 'S::f', [2, 3, 4]],
  ['A.java', 'class A {\n  @Override\n  int f() {\n  }\n  int g() {}\n}', 'A#f', [2, 3, 4]],
  ['a.c', '#include <a.h>\nstatic char *\nf(int a)\n{\n}\nint g;', 'f', [2, 3, 4, 5]],
  ['a.cpp', 'namespace n {\nvoid A::f() const {\n}\nvoid B::f() {}\n}', 'A::f', [2, 3]],
  ['a.h', 'class API A : B {\n  int f();\n};\nint f();', 'A::f', [2]],
  ['a.php', '<?php\nclass A {\n  function f() {\n  }\n}', 'f', [3, 4]],
  ['a.md', '# A\n## Set up\n```\n# no\n```\n### Deeper\n## Next', 'Set up', [2, 3, 4, 5, 6]],
  ['a.rb', 'class A\n  def f\n    1\n  end\n\n  def g\n  end\nend', 'A#f', [2, 3, 4]],
  ['a.cs', 'class A\n{\n  public int F(int a)\n  {\n  }\n  int b;\n}', 'F', [3, 4, 5]],
])('finds a symbol in %s', async (name, text, symbol, expected) => {
  const result = await withFile(name, text).read({ symbol });
  expect(result.split('\n').map((row) => Number.parseInt(row))).toEqual(expected);
});

test('answers an unknown symbol with the outline, and says when it has no parser', async () => {
  expect(await withFile('a.ts', TYPESCRIPT).read({ symbol: 'Parsr' })).toMatch(/Did you mean Parser\?.*\n2-7\texport/);
  expect(await withFile('a.sh', 'f() {\n  :\n}\n').outline()).toMatch(/no parser.*\n1-3\tf\(\)$/);
  expect(await withFile('a.txt', 'Some words.\n').outline()).toContain('No definitions');
});

test('a long source file offers its outline, which has pages too', async () => {
  const file = withFile('a.py', Array.from({ length: 1500 }, (_, index) => `def f${index}():\n  pass\n`).join(''));
  expect(await file.read()).toMatch(/offset 2001\. Or set outline.*$/);
  expect(await file.outline()).toMatch(/\n999-1000\tdef f499\(\):\n.*offset 1001\.]$/);
  expect(await file.outline({ offset: 2999 })).toBe('2999-3000\tdef f1499():');
  await expect(withFile('a.py', '#'.repeat(2 ** 21 + 1)).outline()).rejects.toThrow('2 MB limit');
});

test('finds the macros of a C file with CRLF, and what lies among them', async () => {
  const source =
    '#ifndef A_H\n#define A_H\n\n#include <b>\n\nnamespace a {\n\n#define ONE\nint f() {\n}\n\n}\n#endif\n';
  const outline = await withFile('a.h', source.replaceAll('\n', '\r\n')).outline();
  expect(outline).toBe('2\t#define A_H\n6-12\tnamespace a\n8\t #define ONE\n9-10\t int f()');
});

test('outlines Markdown with a paragraph full of unclosed links', async () => {
  const { outline } = withFile('a.md', `# One\n\n${'[a]('.repeat(200_000)}\n\n## *Two*\n`);
  expect(await outline()).toBe('1-5\t# One\n5\t ## *Two*');
});
