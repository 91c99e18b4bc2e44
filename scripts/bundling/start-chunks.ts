import path from 'node:path';
import type { ChunkingContext, Plugin } from 'rolldown';
import { assertFound } from './rewrite.ts';

/** What every run loads on its way to the first request, by the chunk that it goes into. The first claim wins. */
const ROOTS = {
  'start-cli': ['src/host/cli/commands/prompt.ts', 'src/host/cli/route.ts', 'src/host/cli/command-table.ts'],
  'start-host': ['src/host/session/create-session.ts'],
};
/** Workers and plugins share these with the host, and must not load the host to get them. */
const SHARED = [
  '/src/sdk/',
  '/src/lib/',
  '/src/host/plugin-host/runner/',
  '/src/host/plugin-host/pool/built-in-modules',
  '/package.json',
  'node_modules/picomatch/',
  'node_modules/fastest-levenshtein/',
];

/** What oclif's parser uses. The other packages that oclif imports are for help and its plugins. */
const PARSER = ['@oclif', 'debug', 'ms', 'supports-color', 'has-flag'].map((name) => `node_modules/${name}/`);

/** bin/code-cache.js loads a chunk whose name starts with `lazy-` only when one of its exports is first used. */
const LAZY = {
  'node_modules/zod/': 'lazy-zod',
  'node_modules/@secretlint/': 'lazy-secretlint',
  'node_modules/es-module-lexer/': 'lazy-lexer',
};

const lazyChunkOf = (id: string): string | undefined => Object.entries(LAZY).find(([part]) => id.includes(part))?.[1];

function chunkFor(id: string, claimant: string): string {
  if (SHARED.some((part) => id.includes(part))) return 'start-shared';
  const isHelp = claimant === 'start-cli' && id.includes('node_modules/') && !PARSER.some((part) => id.includes(part));
  return isHelp ? 'lazy-help' : claimant;
}

/**
 * Left alone, the bundler splits the start into some seventy chunks, one for each mix of features that shares a
 * module, and each costs time to load. This gathers them into a few.
 */
export function startChunks(root: string): {
  plugin: Plugin;
  nameOf(id: string, context: ChunkingContext): string | undefined;
} {
  let chunkOf: Map<string, string> | undefined;

  function assign(context: ChunkingContext): Map<string, string> {
    const chunks = new Map<string, string>();
    function claim(id: string, chunk: string): void {
      if (chunks.has(id)) return;
      chunks.set(id, chunkFor(id, chunk));
      for (const imported of context.getModuleInfo(id)?.importedIds ?? []) claim(imported, chunk);
    }
    for (const [chunk, files] of Object.entries(ROOTS)) for (const file of files) claim(path.join(root, file), chunk);
    return chunks;
  }

  return {
    nameOf: (id, context) => lazyChunkOf(id) ?? (chunkOf ??= assign(context)).get(id),
    plugin: {
      name: 'start-chunks',
      generateBundle() {
        const ids = [...this.getModuleIds()];
        const named = [...Object.values(ROOTS).flat(), ...SHARED, ...PARSER, ...Object.keys(LAZY)];
        assertFound(
          'start-chunks',
          named.filter((part) => !ids.some((id) => id.includes(part))),
        );
      },
    },
  };
}
