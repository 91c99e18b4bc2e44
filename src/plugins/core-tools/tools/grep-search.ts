import { defineTool } from '../../../sdk/index.ts';
import { grepInput } from '../search/grep-input.ts';

export default defineTool({
  name: 'grep_search',
  aliases: ['Grep'],
  description:
    'Search file contents with a ripgrep regex. Honours .gitignore. Lists matching files, or lines with output_mode ' +
    'content. Filter by glob (*.ts) or type (py). Searches in one reply share one pass.',
  inputSchema: grepInput,
  requiredPermission: 'read-only',
  kind: 'search',
  concurrencySafe: true,
  access: { reads: ['path'] },
  run: async (input, context) => (await import('../search/grep.ts')).grep(input, context),
  runMany: async (inputs, context) => (await import('../search/grep.ts')).grepMany(inputs, context),
});
