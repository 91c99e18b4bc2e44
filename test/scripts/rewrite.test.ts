import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { rewrite } from '../../scripts/bundling/rewrite.ts';
import { scratchDir } from '../support/stage.ts';

async function bundle(name, code) {
  const input = path.join(scratchDir(), name);
  fs.writeFileSync(input, code);
  const plugin = rewrite('faster', /library\.js$/, { 'the slow call': (text) => text.replace('slow()', 'fast()') });
  return (await build({ input, plugins: [plugin], write: false })).output[0].code;
}

test('a rewrite changes the modules that it names', async () => {
  expect(await bundle('library.js', 'slow();')).toContain('fast()');
});

test.each([
  ['its pattern', 'library.js', 'other();'],
  ['its file', 'renamed.js', 'slow();'],
])('the build fails when a rewrite has lost %s', async (_what, name, code) => {
  await expect(bundle(name, code)).rejects.toThrow('no longer has the slow call. Update scripts/bundling/faster.ts.');
});
