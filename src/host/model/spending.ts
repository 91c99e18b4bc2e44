import type { Spending, Usage } from '../../sdk/messages.ts';

export const NO_SPENDING: Spending = {
  requests: 0,
  usage: { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 },
  costUsd: 0,
};

export function addRequest(total: Spending, { usage, costUsd }: Omit<Spending, 'requests'>): Spending {
  const sum = (key: keyof Usage): number => total.usage[key] + usage[key];
  return {
    requests: total.requests + 1,
    usage: {
      input_tokens: sum('input_tokens'),
      output_tokens: sum('output_tokens'),
      cache_creation_input_tokens: sum('cache_creation_input_tokens'),
      cache_read_input_tokens: sum('cache_read_input_tokens'),
    },
    costUsd: total.costUsd === null || costUsd === null ? null : total.costUsd + costUsd,
  };
}

export function inputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}
