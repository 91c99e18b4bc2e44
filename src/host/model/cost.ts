import { inputTokens, type Price, type Rates, type Spending, type Usage } from '../../sdk/index.ts';

const USD_PER_SEARCH = 0.01;

export interface Consumption {
  usage: Usage;
  /** The part of the cache writes that lives for an hour. */
  hourCacheTokens?: number;
  webSearches?: number;
}

/** The input that a request read from the cache or wrote to it. */
export function cachedTokens(usage: Usage): number {
  return usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** The prices for a request of this size. */
export function ratesFor(price: Price, usage: Usage): Rates {
  return price.tiers?.findLast(({ above }) => inputTokens(usage) > above) ?? price;
}

/** The price of writing to the cache for so long. */
export function cacheWriteRate({ input, cacheWrite }: Rates, ttl: '5m' | '1h'): number {
  return ttl === '1h' ? input * 2 : (cacheWrite ?? input * 1.25);
}

/** At list prices, or null when the model's price is unknown. */
export function costOf(
  price: Price | undefined,
  { usage, hourCacheTokens = 0, webSearches = 0 }: Consumption,
): number | null {
  if (price === undefined) return null;
  const rates = ratesFor(price, usage);
  const millionths =
    usage.input_tokens * rates.input +
    hourCacheTokens * cacheWriteRate(rates, '1h') +
    (usage.cache_creation_input_tokens - hourCacheTokens) * cacheWriteRate(rates, '5m') +
    usage.cache_read_input_tokens * rates.cacheRead +
    usage.output_tokens * rates.output;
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
