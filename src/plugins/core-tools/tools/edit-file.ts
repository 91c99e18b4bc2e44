import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';
import { changing } from '../files/tool-methods.ts';

export default defineTool({
  name: 'edit_file',
  aliases: ['Edit'],
  description:
    'Replace text in a file you have read. Copy old_string exactly, without line numbers. ' +
    'It must occur once, unless replace_all is set.',
  inputSchema: z.object({
    path: z.string().min(1),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  requiredPermission: 'workspace-write',
  cancelsSiblings: true,
  access: { writes: ['path'], restoresMasks: true },
  ...changing(async () => (await import('../files/edit.ts')).planEdit),
});
