// Bundles the source into dist/. Each `<name>.entry.ts` becomes `dist/<name>.cjs`, which loads through the code cache.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build, type Plugin } from 'rolldown';
import { viteImportGlobPlugin } from 'rolldown/experimental';
import { parseSync, Visitor } from 'rolldown/utils';
import packageJson from '../package.json' with { type: 'json' };
import { lazyUnicode } from './lazy-unicode.ts';

const root = path.resolve(import.meta.dirname, '..');
process.chdir(root);

const cachedEntries = Object.fromEntries(
  fs.globSync('src/**/*.entry.ts').map((file) => [path.basename(file, '.entry.ts'), file]),
);
const exportedEntries = Object.fromEntries(
  Object.entries({
    library: 'src/host/library.ts',
    sdk: 'src/sdk/index.ts',
    testing: 'src/sdk/testing/index.ts',
  }).filter(([, file]) => fs.existsSync(file)),
);
// zod is installed for plugins to import. claw bundles its own copy, which loads faster.
const installed = Object.keys(packageJson.dependencies).filter((name) => name !== 'zod');

/** Sends the `import()` calls that are left in a chunk through bin/import.js, which says why. */
const nativeImports: Plugin = {
  name: 'native-imports',
  renderChunk(code, chunk) {
    if (!code.includes('import(')) return null;
    const starts: number[] = [];
    const visitor = new Visitor({ ImportExpression: (node) => void starts.push(node.start) });
    visitor.visit(parseSync(chunk.fileName, code).program);
    return starts
      .toSorted((a, b) => b - a)
      .reduce(
        (text, at) => `${text.slice(0, at)}require("../../bin/import.js")${text.slice(at + 'import'.length)}`,
        code,
      );
  },
};

/**
 * Gives the direct connection a copy of the Anthropic SDK that is tree-shaken by itself. The cloud SDKs use all of
 * it, so a shared copy would make every start load 400 KB more. The error classes stay shared, for `instanceof`.
 */
const leanSdk: Plugin = {
  name: 'lean-sdk',
  async resolveId(source, importer) {
    if (!importer?.endsWith('?lean') && !importer?.endsWith('/model/providers/anthropic.ts')) return null;
    const { id = '' } = (await this.resolve(source, importer.replace('?lean', ''))) ?? {};
    const isCopied = /@anthropic-ai\/sdk\/(?!core\/error\.mjs)/.test(id);
    return isCopied ? { id: `${id}?lean`, moduleSideEffects: false } : null;
  },
  load: { filter: { id: /\?lean$/ }, handler: (id) => fs.readFileSync(id.replace('?lean', ''), 'utf8') },
};

fs.rmSync('dist', { recursive: true, force: true });
const { output } = await build({
  input: { ...cachedEntries, ...exportedEntries },
  platform: 'node',
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [viteImportGlobPlugin({ root }), nativeImports, leanSdk, lazyUnicode],
  checks: { pluginTimings: false },
  output: {
    dir: 'dist/bundle',
    format: 'cjs',
    exports: 'named',
    minify: process.env.CLAW_READABLE_BUILD === undefined,
    entryFileNames: ({ name }) => (name in exportedEntries ? '[name].cjs' : '[name]-[hash].cjs'),
    chunkFileNames: '[name]-[hash].cjs',
  },
});

for (const chunk of output) {
  if (chunk.type !== 'chunk' || !chunk.isEntry || !(chunk.name in cachedEntries)) continue;
  const load = `loadEntry(${JSON.stringify(chunk.name)}, ${JSON.stringify(chunk.fileName)})`;
  fs.writeFileSync(`dist/${chunk.name}.cjs`, `module.exports = require('../bin/code-cache.js').${load};\n`);
}

// In a process of its own with no home, so that the build leaves no code cache behind.
const describe = `require('./dist/built-ins.cjs').describeBuiltIns().then((all) => console.log(JSON.stringify(all)))`;
fs.writeFileSync('dist/built-ins.json', execFileSync(process.execPath, ['--eval', describe], { env: {} }));

// The exports' types. `npm run typecheck` does the checking.
const tsc = path.join(root, 'node_modules/.bin/tsc');
execFileSync(tsc, ['--project', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
