import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mentionsIn, withoutComments } from '../../../src/plugins/project-files/markdown.ts';
import { matchesGlobs } from '../../../src/plugins/project-files/memory/globs.ts';

test('finds mentions in prose and not in code or addresses', () => {
  const text =
    'See @a.md, (@b.md#top) and **@my\\ c.md**.\nme@x.md `@d.md`\n````\n```\n@e.md\n````\n- @a.md @f.md\n~~~\n@g.md';
  expect(mentionsIn(text)).toEqual(['a.md', 'b.md', 'my c.md', 'f.md']);
});

test('drops comments, but not those in code', () => {
  expect(withoutComments('a\n<!-- x\ny -->\nb\n```html\n<!-- z -->\n```')).toBe('a\nb\n```html\n<!-- z -->\n```');
});

test('nothing in a fence is a mention, whatever comes before it on other lines', async () => {
  const line = fc.stringMatching(/^[a-z@ .`#-]{0,20}$/).filter((text) => !text.includes('```'));
  await fc.assert(
    fc.property(line, line, (before, inside) => {
      expect(mentionsIn(`${before}\n\`\`\`\n${inside} @SECRET\n\`\`\`\n@after`)).toEqual([
        ...new Set([...mentionsIn(before), 'after']),
      ]);
    }),
    { seed: 1 },
  );
});

test.each([
  ['src/api/a.ts', ['src/**/*.{ts,tsx}'], true],
  ['src/api/a.ts', ['*.ts'], true],
  ['src/api/a.ts', ['./src/api/'], true],
  ['src/api/a.ts', ['/*.ts'], false],
  ['lib/src/a.ts', ['src/**'], false],
  ['src/a.test.ts', ['src/**', '!*.test.ts'], false],
])('%s against %j is %s', (file, globs, expected) => {
  expect(matchesGlobs(file, globs)).toBe(expected);
});
