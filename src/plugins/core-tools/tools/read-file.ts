import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';

export default defineTool({
  name: 'read_file',
  aliases: ['Read'],
  description:
    'Read a file as numbered lines, 2000 at a time. Also reads images, PDFs and notebooks, and lists folders. ' +
    'Several reads in one reply run in parallel.',
  inputSchema: z.object({
    path: z.string().min(1),
    offset: z.int().min(0).optional().describe('First line, from 1'),
    limit: z.int().min(1).optional().describe('Number of lines'),
  }),
  requiredPermission: 'read-only',
  role: 'file-reader',
  concurrencySafe: true,
  access: { reads: ['path'] },
  // A page bounds itself, below this.
  maxOutputChars: 100_000,
  run: async (input, context) => (await import('../files/read.ts')).read(input, context),
});
