import { defineCommand, inputTokens } from '../../../sdk/index.ts';
import { count, dollars, percent } from '../format.ts';

export default defineCommand({
  name: 'cost',
  aliases: ['usage'],
  description: "Show this conversation's tokens and cost, with subagents and summaries",
  requiredPermission: 'read-only',
  immediate: true,
  run(_args, { host }) {
    const { usage, costUsd, requests } = host.conversation.status();
    const rows = [
      ['Cost', dollars(costUsd)],
      ['Requests', count(requests)],
      ['Input tokens', count(usage.input_tokens)],
      ['Cache writes', count(usage.cache_creation_input_tokens)],
      ['Cache reads', count(usage.cache_read_input_tokens)],
      ['Output tokens', count(usage.output_tokens)],
      ['Cache hit rate', percent(usage.cache_read_input_tokens, inputTokens(usage))],
    ];
    return { views: [{ type: 'table', rows }] };
  },
});
