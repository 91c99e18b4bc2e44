import fs from 'node:fs';
import path from 'node:path';
import type { ToolContext } from '../../../sdk/index.ts';
import { locate, pathFrom } from '../files/locate.ts';
import { pathsIn, ripgrep } from './ripgrep.ts';
import { scopeOf } from './scope.ts';

const MAX_SHOWN = 200;
/** Past this, asking each file for its time would cost more than the search. */
const MAX_DATED = 10_000;

export async function glob(input: { pattern: string; path?: string }, context: ToolContext): Promise<string> {
  const { folder, pattern } = await startingPoint(input, context);
  const scope = await scopeOf({ path: folder, globs: [pattern] }, context);
  if (scope.isFile) throw new Error(`${folder} is a file. Give a folder as the path.`);
  const output = await ripgrep(['--files', ...scope.args, '--', scope.target], context);
  const files = pathsIn(output).filter(scope.includes).sort();
  if (files.length === 0)
    return 'No files match. Soft links and ignored files are left out, unless path names such a folder.';
  const isDated = files.length <= MAX_DATED;
  const lines = (isDated ? newestFirst(files) : files).slice(0, MAX_SHOWN).map((file) => pathFrom(file, context.cwd));
  if (files.length > MAX_SHOWN || output.truncated) {
    const total = `${output.truncated ? 'over ' : ''}${files.length}`;
    lines.push(`[The ${isDated ? 'newest' : 'first'} ${lines.length} of ${total} files. Narrow the pattern or path.]`);
  }
  return lines.join('\n');
}

/** Moves the plain folders at the start of a pattern into the path. That is faster, and lets it start with / or ../ */
async function startingPoint(
  { pattern, path: given }: { pattern: string; path?: string },
  context: ToolContext,
): Promise<{ folder: string | undefined; pattern: string }> {
  if (pattern.endsWith('/')) pattern += '**';
  const [plain = ''] = /^(?:[^*?[\]{}()!\\/]*\/)+/.exec(pattern) ?? [];
  const { file, stats } = locate(/^~?\//.test(plain) ? plain : path.join(given ?? '', plain), context);
  if (plain === '' || !stats?.isDirectory()) return { folder: given, pattern };
  if (!(await context.authorize({ pattern, path: file }))) throw new Error(`Searching ${file} is not allowed.`);
  return { folder: file, pattern: `./${pattern.slice(plain.length)}` };
}

function newestFirst(files: string[]): string[] {
  return files
    .map((file) => ({ file, time: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ file }) => file);
}
