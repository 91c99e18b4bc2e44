import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { count } from '../format.ts';

export default defineCommand({
  name: 'compact',
  description: 'Summarise the conversation to free the window, keeping what you name',
  requiredPermission: 'read-only',
  argsSchema: z.object({ focus: z.string().optional() }),
  async run({ focus = '' }, { host, signal }) {
    const before = host.conversation.status().contextTokens;
    await host.conversation.compact(focus, signal);
    // An interactive front end announces it by itself.
    if (host.interactive) return {};
    const after = host.conversation.status().contextTokens;
    return `The context went from ${count(before)} to ${count(after)} tokens. The log keeps the full history.`;
  },
});
