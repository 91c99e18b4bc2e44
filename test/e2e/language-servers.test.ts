import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, edit, find, NATIVE_TYPESCRIPT, openProject, read, rename } from '../support/language-servers.ts';

/** In each project `total` is defined in `lib` and called on line 3 of `user`, and both files have an old error. */
const typescript = {
  lib: 'src/cart.ts',
  user: 'src/shop.ts',
  files: {
    'tsconfig.json': { compilerOptions: { strict: true, module: 'preserve', types: [], lib: ['es5'] } },
    'src/cart.ts': 'export function total(price: number) {\n  return price;\n}\nexport const old = lostInLib;\n',
    'src/shop.ts': "import { total } from './cart';\n// The total is due.\nexport const due = total(1);\nlostInUser;\n",
  },
  parameter: ['price: number', 'price: number, tax: number'],
  comment: '//',
};
const PROJECTS = {
  'typescript-language-server': typescript,
  'TypeScript 7': { ...typescript, link: ['node_modules/typescript', NATIVE_TYPESCRIPT] },
  pyright: {
    lib: 'cart.py',
    user: 'shop.py',
    files: {
      'cart.py': 'def total(price: int):\n    return price\n\nold = lostInLib\n',
      'shop.py': 'from cart import total\n# The total is due.\ndue = total(1)\nprint(lostInUser)\n',
    },
    parameter: ['price: int', 'price: int, tax: int'],
    comment: '#',
  },
  clangd: {
    lib: 'cart.h',
    user: 'shop.c',
    files: {
      'cart.h': 'static int total(int price) {\n  return price;\n}\nstatic int old = lostInLib;\n',
      'shop.c': '#include "cart.h"\n// The total is due.\nint due(void) { return total(1); }\nint old2 = lostInUser;\n',
    },
    parameter: ['int price', 'int price, int tax'],
    comment: '//',
  },
};

describe.each(Object.entries(PROJECTS))('%s', (_name, { lib, user, files, parameter, comment, link }) => {
  /** It takes its turn after the check, so the model has heard by its result, however slow the machine is. */
  const settle = [find(lib, 'price')];
  const breakCaller = edit(lib, parameter[0], parameter[1]);
  const atCall = expect.stringMatching(new RegExp(`^${user}:3: .*(argument|parameter)`, 'i'));

  async function open(convert = (text: string) => text) {
    const converted = Object.entries(files).map(([name, it]) => [name, typeof it === 'string' ? convert(it) : it]);
    const project = await openProject(Object.fromEntries(converted));
    if (link) {
      fs.mkdirSync(project.file('node_modules'));
      fs.symlinkSync(link[1], project.file(link[0]));
    }
    return project;
  }

  test('reports what the very first edit breaks in a dependent, and no old error, and leaves no file', async () => {
    const project = await open();
    const before = project.git('status', '--short', '--ignored', '-uall');
    await project.work([[breakCaller], settle]);
    expect(project.reports()).toEqual([atCall]);
    expect(project.git('status', '--short', '--ignored', '-uall')).toBe(before);
  });

  test('reports to an isolated subagent what it breaks in its own copy', async () => {
    const project = await open();
    const delegate = { tool: 'Agent', input: { description: 'edit', prompt: 'Edit.', isolation: 'worktree' } };
    const { stderr } = await project.work([[delegate], [breakCaller], settle, 'Edited.']);
    expect([project.reports(-2), stderr]).toEqual([[atCall], '']);
  });

  test('tells a new error from an old one whose line has moved, and tells of it once', async () => {
    const project = await open((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
    const shift = edit(user, `${comment} The total`, `${comment} One\n${comment} Two\n${comment} The total`);
    const typo = edit(lib, 'return price', 'return prize_typo');
    const other = edit(lib, 'old =', 'older =');
    await project.work([[read(user)], [shift], settle, [typo], settle, [other], settle]);
    expect(project.reports()).toEqual([expect.stringMatching(new RegExp(`^${lib}:2: .*prize_typo`))]);
  });

  test('takes an edit back to the text that the server last had', async () => {
    const project = await open();
    const revert = [bash(`sed -i s/lostInUser/0+0/ ${user}`), edit(user, '0+0', 'lostInUser')];
    await project.work([[edit(user, 'is due', 'is owed')], settle, revert, settle]);
    expect(project.reports()).toEqual([expect.stringMatching(new RegExp(`^${user}:4: .*lostInUser`))]);
  });

  test('says nothing of what a later edit of the same step mends', async () => {
    const project = await open();
    const mend = edit(user, 'total(1)', 'total(1, 2)');
    await project.work([[breakCaller, mend], settle, [edit(user, 'total(1, 2)', 'total(1)')], settle]);
    expect(project.reports(2)).toEqual([]);
    expect(project.reports()).toEqual([atCall]);
  });

  test('follows what commands do to files', async () => {
    const project = await open();
    const [helper, moved] = [lib.replace('cart', 'basket'), bash(`sed -i s/cart/basket/ ${user}`)];
    await project.work([
      [breakCaller],
      settle,
      [bash(`sed 's/${parameter[1]}/${parameter[0]}/' ${lib} > ${helper}`), moved],
      [edit(user, 'total(1)', 'total(5)')],
      settle,
      [edit(helper, parameter[0], parameter[1])],
      settle,
    ]);
    expect(project.reports(5)).toEqual([atCall]);
    expect(project.reports()).toEqual([atCall, atCall]);
  });

  test('finds a definition and its references from a name alone', async () => {
    const project = await open();
    await project.work([[find(user, 'total'), find(lib, 'cart.total()', { line: 2 })]]);
    const [fromUse, fromDefinition] = project.texts();
    expect(fromUse).toMatch(
      new RegExp(`^Definition:\n${lib}:1: .*total\\(.*\nReferences:\n[^]*${user}:3: .*total\\(1\\)`),
    );
    expect(fromUse).not.toContain('is due');
    expect(fromDefinition).toContain(`${user}:3: `);
  });

  test('renames from a use, keeps BOM and CRLF, and can be undone', async () => {
    const project = await open((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
    const before = [project.read(lib), project.read(user)];
    await project.work([[rename(user, 'total', 'sum_up', { line: 3 })], settle]);
    expect(project.texts()[0]).toBe(`Renamed total to sum_up in ${lib}, ${user}.\nThe word total is still in ${user}.`);
    expect([project.read(lib), project.read(user)]).toEqual(
      before.map((it) => it.replaceAll(/total(?! is)/g, 'sum_up')),
    );
    expect(project.reports()).toEqual([]);
    await project.claw(['undo', '--yes']);
    expect([project.read(lib), project.read(user)]).toEqual(before);
  });
});

describe('a name that is in more files than claw opens at first', () => {
  const fillers = (name: (index: number) => string, text: string, length = 55) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [name(index), text]));

  test('clangd, which has no index, finds and renames every use', async () => {
    const use = '#include "cart.h"\nstatic int due(void) { return total(1); }\n';
    const project = await openProject({
      'cart.h': 'int total(int price);\n',
      'a.c': use,
      ...fillers((index) => `note${index}.c`, '// No total here.\n'),
      'z.c': use,
    });
    await project.work([[find('a.c', 'total')], [rename('a.c', 'total', 'sum')]]);
    expect(project.texts()[0]).toContain('z.c:2');
    expect(project.read('z.c')).toContain('sum(1)');
  });

  test('the result says when there were too many, unless the symbol is local to a function', async () => {
    const project = await openProject({
      'tsconfig.json': { compilerOptions: { types: [], lib: ['es5'] } },
      'cart.ts': 'export function total(price: number) {\n  return price;\n}\n',
      ...fillers((index) => `note${index}.ts`, '// No total and no price here.\n', 560),
    });
    fs.mkdirSync(project.file('node_modules'));
    fs.symlinkSync(NATIVE_TYPESCRIPT, project.file('node_modules/typescript'));
    await project.work([[find('cart.ts', 'price')], [find('cart.ts', 'total')]]);
    expect(project.texts()).toEqual([
      expect.stringMatching(/cart\.ts:2: return price;$/),
      expect.stringMatching(/not shown \d+ more files that hold total/),
    ]);
  });

  test('a TypeScript rename reaches a package that only its own tsconfig includes', async () => {
    const use = "import { total } from '../a/cart';\nexport const due = total;\n";
    const project = await openProject({
      'package.json': {},
      'a/tsconfig.json': { compilerOptions: { types: [], lib: ['es5'] } },
      'a/cart.ts': 'export const total = 1;\n',
      ...fillers((index) => `a/note${index}.ts`, '// No total here.\n'),
      'z/tsconfig.json': { compilerOptions: { types: [], lib: ['es5'] } },
      'z/shop.ts': use,
    });
    await project.work([[rename('a/cart.ts', 'total', 'sum')]]);
    expect(project.read('z/shop.ts')).toBe(use.replaceAll('total', 'sum'));
  });
});
