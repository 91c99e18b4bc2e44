import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';
import { MAX_TIMEOUT_MS } from '../shell/command-input.ts';

export default defineTool({
  name: 'BashOutput',
  description: "Read a background job's new output and its status. Without an id, list the jobs.",
  inputSchema: z.object({
    id: z.union([z.string(), z.number()]).optional(),
    wait_ms: z.number().min(0).max(MAX_TIMEOUT_MS).optional().describe('Wait this long for the job to end'),
  }),
  requiredPermission: 'read-only',
  deferred: true,
  inHost: true,
  timeoutMs: 0,
  async run({ id, wait_ms: waitMs = 0 }, { host, signal }) {
    const jobs = (await import('../shell/jobs.ts')).jobsOf(host);
    return id === undefined ? jobs.list() : jobs.read(String(id), waitMs, signal);
  },
});
