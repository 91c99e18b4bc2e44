import { defineCommand } from '../../../sdk/index.ts';
import { count } from '../format.ts';

export default defineCommand({
  name: 'context',
  description: 'Draw what fills the context window',
  requiredPermission: 'read-only',
  immediate: true,
  async run(_args, { host }) {
    const { contextWindow: total, model } = host.conversation.status();
    const parts = (await host.conversation.contextParts()).map(({ label, tokens }) => ({ label, value: tokens }));
    const title = `${model}: a window of ${count(total)} tokens (the parts are estimates)`;
    return { views: [{ type: 'meter', title, total, unit: 'tokens', parts }] };
  },
});
