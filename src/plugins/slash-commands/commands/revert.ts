import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';

const YES = /(^|\s)--yes(\s|$)/;

export default defineCommand({
  name: 'revert',
  description: 'Take back a change to a file that other programs run, such as .mcp.json',
  // The person asks for this write, and may well have gone to read-only because of the change.
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ path: z.string().optional().describe('A file or folder, then --yes') }),
  async run({ path: line = '' }, { host, ask }) {
    const request = { path: line.replace(YES, ' ').trim() || undefined, yes: YES.test(line) };
    const { lines, isError } = await host.watchedFiles.offerReverts(request, ask);
    return { views: [{ type: 'text', text: lines.join('\n') }], isError };
  },
});
