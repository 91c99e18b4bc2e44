// Bundles the source into dist/. Each `<name>.entry.ts` becomes `dist/<name>.cjs`, which loads through the code cache.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'rolldown';
import { viteImportGlobPlugin } from 'rolldown/experimental';
import packageJson from '../package.json' with { type: 'json' };
import { directBuiltins } from './bundling/direct-builtins.ts';
import { fastOpenAiStream } from './bundling/fast-openai-stream.ts';
import { lazyOclif } from './bundling/lazy-oclif.ts';
import { lazyUnicode } from './bundling/lazy-unicode.ts';
import { leanSdk } from './bundling/lean-sdk.ts';
import { licences } from './bundling/licences.ts';
import { nativeImports } from './bundling/native-imports.ts';
import { quietLockfile } from './bundling/quiet-lockfile.ts';
import { quietVendors } from './bundling/quiet-vendors.ts';
import { startChunks } from './bundling/start-chunks.ts';

const root = path.resolve(import.meta.dirname, '..');
process.chdir(root);

const cachedEntries = Object.fromEntries(
  fs.globSync('src/**/*.entry.ts').map((file) => [path.basename(file, '.entry.ts'), file]),
);
// These are required by name: the package's exports, and what must load without `import()`.
const plainEntries = {
  library: 'src/library.ts',
  sdk: 'src/sdk/index.ts',
  testing: 'src/testing/index.ts',
  'transform-types': 'src/host/config/trust/transform-types.ts',
};
// zod is installed for plugins to import. claw bundles its own copy, which loads faster.
const installed = Object.keys(packageJson.dependencies).filter((name) => name !== 'zod');

const chunks = startChunks(root);
fs.rmSync('dist', { recursive: true, force: true });
const { output } = await build({
  input: { ...cachedEntries, ...plainEntries },
  platform: 'node',
  preserveEntrySignatures: 'allow-extension',
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [
    viteImportGlobPlugin({ root }),
    nativeImports,
    directBuiltins,
    leanSdk,
    lazyOclif,
    lazyUnicode,
    quietLockfile,
    quietVendors,
    fastOpenAiStream,
    licences,
    chunks.plugin,
  ],
  checks: { pluginTimings: false, ineffectiveDynamicImport: false },
  output: {
    dir: 'dist/bundle',
    format: 'cjs',
    exports: 'named',
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: [{ name: chunks.nameOf, debugName: 'start' }],
    },
    // One character beyond ASCII doubles a chunk's source in memory, and makes it four times as slow to decode.
    minify: process.env.CLAW_READABLE_BUILD === undefined && {
      compress: true,
      mangle: true,
      codegen: { removeWhitespace: true, asciiOnly: true },
    },
    entryFileNames: ({ name }) => (name in plainEntries ? '[name].cjs' : '[name]-[hash].cjs'),
    chunkFileNames: '[name]-[hash].cjs',
  },
});

const allCode = output.map((file) => (file.type === 'chunk' ? file.code : '')).join('');
const buildId = hash('sha256', allCode).slice(0, 16);
fs.writeFileSync('dist/build-id', buildId);
for (const chunk of output) {
  if (chunk.type !== 'chunk' || !chunk.isEntry || !(chunk.name in cachedEntries)) continue;
  const load = `loadEntry('${chunk.name}', '${chunk.fileName}', '${buildId}')`;
  fs.writeFileSync(`dist/${chunk.name}.cjs`, `module.exports = require('../bin/code-cache.js').${load};\n`);
}

// In a process of its own with no home, so that the build leaves no code cache behind.
const describe = `require('./dist/built-ins.cjs').describeBuiltIns().then((all) => console.log(JSON.stringify(all)))`;
fs.writeFileSync('dist/built-ins.json', execFileSync(process.execPath, ['--eval', describe], { env: {} }));

// The exports' types. `npm run typecheck` does the checking.
const tsc = path.join(root, 'node_modules/.bin/tsc');
execFileSync(tsc, ['--project', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
