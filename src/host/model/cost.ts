import { inputTokens, type Spending, type Usage } from '../../sdk/index.ts';
import { factsOf, type Price } from './catalog.ts';

export const CACHE_WRITE_FACTOR: Readonly<Record<'5m' | '1h', number>> = { '5m': 1.25, '1h': 2 };
const USD_PER_SEARCH = 0.01;

export interface Consumption {
  usage: Usage;
  /** The part of the cache writes that lives for an hour. */
  hourCacheTokens: number;
  webSearches: number;
}

/** The input that a request read from the cache or wrote to it. */
export function cachedTokens(usage: Usage): number {
  return usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** The prices for a request of this size. */
export function priceOf(model: string, usage: Usage): Price | undefined {
  const facts = factsOf(model);
  return facts?.longPrompt && inputTokens(usage) > facts.longPrompt.above ? facts.longPrompt.price : facts?.price;
}

/** At list prices, or null when the model's price is unknown. */
export function costOf(model: string, { usage, hourCacheTokens, webSearches }: Consumption): number | null {
  const price = priceOf(model, usage);
  if (price === undefined) return null;
  const written =
    hourCacheTokens * CACHE_WRITE_FACTOR['1h'] +
    (usage.cache_creation_input_tokens - hourCacheTokens) * CACHE_WRITE_FACTOR['5m'];
  const millionths =
    (usage.input_tokens + written) * price.input +
    usage.cache_read_input_tokens * price.cacheRead +
    usage.output_tokens * price.output;
  return millionths / 1e6 + webSearches * USD_PER_SEARCH;
}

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
