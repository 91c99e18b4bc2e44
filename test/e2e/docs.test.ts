import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';

const root = path.resolve(import.meta.dirname, '../..');
const read = (file: string) => fs.readFileSync(path.join(root, file), 'utf8');

it.for(['reference', 'host-api'])('has a docs/%s.md that is up to date (npm run reference)', async (page) => {
  const { stdout } = await execa(process.execPath, [`scripts/${page}.ts`], { cwd: root });
  expect(read(`docs/${page}.md`).trim()).toBe(stdout.trim());
});

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page: string) =>
  [...read(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it('has no link to a file or a heading that is missing', () => {
  const broken = fs.globSync(['*.md', 'docs/*.md'], { cwd: root }).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, target, anchor]) => {
      const file = target === '' ? page : path.join(path.dirname(page), target);
      const isThere = fs.existsSync(path.join(root, file)) && (!anchor || anchorsOf(file).includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
