import path from 'node:path';
import type { ChunkingContext } from 'rolldown';

/** What every run loads on its way to the first request, by the chunk that it goes into. The first claim wins. */
const ROOTS = {
  'start-cli': ['src/host/cli/commands/prompt.ts', 'src/host/cli/route.ts', 'src/host/cli/command-table.ts'],
  'start-host': ['src/host/session/create-session.ts', 'src/host/git/read-git.ts'],
};
/** Workers and plugins share these with the host, and must not load the host to get them. */
const SHARED =
  /\/src\/(sdk\/|lib\/|host\/plugin-host\/(runner\/|pool\/built-in-modules))|\/package\.json$|node_modules\/(picomatch|fastest-levenshtein)\//;

/** What oclif's parser uses. The other packages that oclif imports are for help and its plugins. */
const PARSER = /node_modules\/(@oclif|debug|ms|supports-color|has-flag)\//;

/** bin/code-cache.js loads a chunk whose name starts with `lazy-` only when one of its exports is first used. */
function chunkFor(id: string, claimant: string): string {
  if (id.includes('node_modules/zod/')) return 'lazy-zod';
  if (id.includes('node_modules/@secretlint/')) return 'lazy-secretlint';
  if (SHARED.test(id)) return 'start-shared';
  return claimant === 'start-cli' && id.includes('node_modules/') && !PARSER.test(id) ? 'lazy-help' : claimant;
}

/**
 * Left alone, the bundler splits the start into some seventy chunks, one for each mix of features that shares a
 * module, and each costs time to load. This gathers them into a few.
 */
export function startChunkNamer(root: string): (id: string, context: ChunkingContext) => string | undefined {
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

  return (id, context) => (chunkOf ??= assign(context)).get(id);
}
