import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';

export default defineTool({
  name: 'Agent',
  aliases: ['Task'],
  description:
    'Give a task to a subagent with a fresh context, and get its report. It sees only your prompt. Read-only agents in one reply run in parallel.',
  inputSchema: z.object({
    description: z.string().describe('A few words for the user'),
    prompt: z.string().trim().min(1),
    subagent_type: z.string().optional().describe('general (default), or a listed type'),
    model: z.string().optional(),
  }),
  requiredPermission: 'read-only',
  kind: 'think',
  conversationOnly: true,
  access: { agent: 'subagent_type' },
  concurrencySafe: true,
  inHost: true,
  timeoutMs: 0,
  async run({ prompt, subagent_type: type = 'general', model }, { host, callId, signal }) {
    // Models often fill an optional field with an empty text.
    const task = { callId, type, prompt, model: model || undefined, signal };
    return (await host.agents.run(task)) || 'The subagent ended without a report.';
  },
});
