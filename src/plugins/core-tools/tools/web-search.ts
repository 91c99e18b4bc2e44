import * as z from 'zod';
import { defineTool } from '../../../sdk/index.ts';

export default defineTool({
  name: 'WebSearch',
  description:
    'Search the web for current information. It returns a summary with its sources, which WebFetch can read.',
  // Each session loads this file to ask whether the tool is available, and few need its schema.
  get inputSchema() {
    const domains = z.array(z.string().min(1)).optional();
    return z.object({
      query: z.string().min(1).max(2000),
      allowed_domains: domains.describe('Search only these, as in "nodejs.org".'),
      blocked_domains: domains,
    });
  },
  display: { verb: 'Search the web' },
  requiredPermission: 'read-only',
  kind: 'fetch',
  concurrencySafe: true,
  // A search is a paid request to the model.
  callerNeeds: ['model', 'agents'],
  inHost: true,
  deferred: true,
  timeoutMs: 300_000,
  unavailable({ model }) {
    const { webSearchTool, provider, id } = model.current();
    return webSearchTool === undefined ? `There is no web search for ${id} on this provider (${provider}).` : undefined;
  },
  run: async (input, { host, signal }) => (await import('../web/search.ts')).search(input, host.model, signal),
});
