import { createHash } from 'node:crypto';
import type { Usage } from '../../../sdk/index.ts';
import { CACHE_TTL_MS } from '../contract.ts';
import { partsOf, withoutMarks, type RequestBody } from './request-rules.ts';

/** How many blocks the API tries from each breakpoint backwards, its own included. */
const LOOKBACK = 20;

export type InputUsage = Omit<Usage, 'output_tokens'>;

interface Prefix {
  key: string;
  tokens: number;
  /** Set where the block is a breakpoint. */
  ttlMs: number | undefined;
}

/** The Messages API's prompt cache, as its documentation describes it. A token is four characters. */
export class PromptCache {
  readonly #entries = new Map<string, { ttlMs: number; usedAt: number }>();

  charge(body: RequestBody): InputUsage {
    const now = Date.now();
    const prefixes = prefixesOf(body);
    const isHeld = ({ key }: Prefix): boolean => {
      const entry = this.#entries.get(key);
      return entry !== undefined && now < entry.usedAt + entry.ttlMs;
    };
    const isInReach = (index: number): boolean =>
      prefixes.slice(index, index + LOOKBACK).some(({ ttlMs }) => ttlMs !== undefined);
    const hit = prefixes.findLastIndex((prefix, index) => isHeld(prefix) && isInReach(index));
    for (const [index, prefix] of prefixes.entries()) {
      const renewed = index <= hit && isHeld(prefix) ? this.#entries.get(prefix.key)?.ttlMs : undefined;
      const ttlMs = renewed ?? prefix.ttlMs;
      if (ttlMs !== undefined) this.#entries.set(prefix.key, { ttlMs, usedAt: now });
    }
    const read = prefixes[hit]?.tokens ?? 0;
    const marked = prefixes.findLast(({ ttlMs }) => ttlMs !== undefined)?.tokens ?? 0;
    return {
      input_tokens: (prefixes.at(-1)?.tokens ?? 0) - marked,
      cache_creation_input_tokens: marked - read,
      cache_read_input_tokens: read,
    };
  }
}

function prefixesOf(body: RequestBody): Prefix[] {
  // The first deferred tool adds to a hidden start of the prompt.
  const hash = createHash('sha1').update(`${body.model} ${body.tools.some((tool) => tool.defer_loading)}`);
  const { prefix, history } = partsOf(body);
  let tokens = 0;
  return [...prefix, ...history].map((part, index) => {
    if (index === prefix.length) hash.update(JSON.stringify([body.thinking, body.output_config, body.tool_choice]));
    const json = withoutMarks(part);
    tokens += Math.ceil(json.length / 4);
    const ttlMs = part.cache_control && CACHE_TTL_MS[part.cache_control.ttl ?? '5m'];
    return { key: hash.update(json).copy().digest('hex'), tokens, ttlMs };
  });
}
