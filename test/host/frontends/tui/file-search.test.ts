import { expect, test } from 'vitest';
import { FileSearch } from '../../../../src/host/frontends/tui/input/file-search.ts';

const { signal } = new AbortController();
const FILES = ['README.md', 'src/cart.ts', 'src/cart/total.ts', 'docs/shopping-cart.md', 'src/core/parts.ts'];

test('a name that starts with the query comes before a part of one, and loose matches last', async () => {
  const search = await FileSearch.over(FILES);
  const best = ['src/cart/', 'src/cart.ts', 'docs/shopping-cart.md', 'src/cart/total.ts', 'src/core/parts.ts'];
  expect(await search.find('CART', signal)).toEqual(best);
  expect(await search.find('readme', signal)).toEqual(['README.md']);
});

test('a folder lists its own entries first', async () => {
  const search = await FileSearch.over(FILES);
  expect((await search.find('', signal)).slice(0, 3)).toEqual(['src/', 'docs/', 'README.md']);
  expect((await search.find('src/', signal)).slice(1, 4)).toEqual(['src/cart/', 'src/core/', 'src/cart.ts']);
});

test('the best match is found behind many worse ones, and a cancelled search spoils no later one', async () => {
  const many = Array.from({ length: 30_000 }, (_, index) => `n/e/e/d/l/e/${index}.ts`);
  const search = await FileSearch.over([...many, 'a/very/long/way/down/needle.ts']);
  expect(await search.find('ne', AbortSignal.abort())).toEqual([]);
  expect((await search.find('needle', signal))[0]).toBe('a/very/long/way/down/needle.ts');
});
