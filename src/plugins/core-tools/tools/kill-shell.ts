import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';

export default defineTool({
  name: 'KillShell',
  description: 'Stop a background job and all that it started, and read its last output.',
  inputSchema: z.object({ id: z.union([z.string(), z.number()]) }),
  requiredPermission: 'read-only',
  deferred: true,
  run: async ({ id }, context) => (await import('../shell/jobs.ts')).jobsOf(context.host).find(id).stop(context),
});
