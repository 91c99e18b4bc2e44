import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';

const count = z.int().min(0).optional();
const flag = z.boolean().optional();

const inputSchema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  type: z.string().optional(),
  output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
  '-A': count,
  '-B': count,
  '-C': count,
  '-i': flag,
  '-n': flag,
  multiline: flag,
  head_limit: count,
  offset: count,
});

export type GrepInput = z.infer<typeof inputSchema>;

export default defineTool({
  name: 'grep_search',
  aliases: ['Grep'],
  description:
    'Search file contents with a ripgrep regex. Honours .gitignore. Lists matching files, or lines with output_mode ' +
    'content. Filter by glob (*.ts) or type (py). Searches in one reply share one pass.',
  inputSchema,
  requiredPermission: 'read-only',
  kind: 'search',
  concurrencySafe: true,
  access: { reads: ['path'] },
  run: async (input, context) => (await import('../search/grep.ts')).grep(input, context),
  runMany: async (inputs, context) => (await import('../search/grep.ts')).grepMany(inputs, context),
});
