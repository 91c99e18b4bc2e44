import { defineCommand } from '../../../sdk/index.ts';
import { count } from '../format.ts';

export default defineCommand({
  name: 'context',
  description: 'Draw what fills the context window',
  requiredPermission: 'read-only',
  immediate: true,
  async run(_args, { host }) {
    const { isWindowAssumed } = await host.model.lookUp();
    const { compactsAt: total, contextWindow, model } = host.conversation.status();
    const parts = (await host.conversation.contextParts()).map(({ label, tokens }) => ({ label, value: tokens }));
    const window = isWindowAssumed ? 'an assumed window' : 'a window';
    const title = `${model}: compacted at ${count(total)} tokens, in ${window} of ${count(contextWindow)} (the parts are estimates)`;
    return { views: [{ type: 'meter', title, total, unit: 'tokens', parts }] };
  },
});
