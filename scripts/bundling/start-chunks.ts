import path from 'node:path';
import type { ChunkingContext } from 'rolldown';

/** What every run loads on its way to the first request, by the chunk that it goes into. The first claim wins. */
const ROOTS = {
  'start-cli': ['src/host/commands/prompt.ts', 'src/host/cli/route.ts', 'src/host/cli/command-table.ts'],
  'start-host': ['src/host/index.ts', 'src/host/processes/read-git.ts'],
};
/** Workers and plugins share these with the host, and must not load the host to get them. */
const SHARED =
  /\/src\/(sdk\/|host\/(installation|workers\/built-in-modules))|\/package\.json$|node_modules\/(zod|picomatch|fastest-levenshtein)\//;

/**
 * Left alone, the bundler splits the start into some seventy chunks, one for each mix of features that shares a
 * module, and each costs time to load. This gathers them into three.
 */
export function startChunkNamer(root: string): (id: string, context: ChunkingContext) => string | undefined {
  let chunkOf: Map<string, string> | undefined;

  function assign(context: ChunkingContext): Map<string, string> {
    const chunks = new Map<string, string>();
    function claim(id: string, chunk: string): void {
      if (chunks.has(id)) return;
      chunks.set(id, SHARED.test(id) ? 'start-shared' : chunk);
      for (const imported of context.getModuleInfo(id)?.importedIds ?? []) claim(imported, chunk);
    }
    for (const [chunk, files] of Object.entries(ROOTS)) for (const file of files) claim(path.join(root, file), chunk);
    return chunks;
  }

  return (id, context) => (chunkOf ??= assign(context)).get(id);
}
