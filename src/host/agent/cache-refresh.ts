import type { Reply } from '../../sdk/index.ts';
import { factsOf } from '../model/catalog.ts';
import { CACHE_TTL_MS, type ModelRequest } from '../model/contract.ts';
import { cachedTokens } from '../model/cost.ts';
import type { Agent } from './contract.ts';

/** How long before its end a cache entry is renewed. */
const MARGIN_MS = 30_000;
/** About an hour's or two hours' worth, and together no dearer than writing the cache again. */
const MAX_REFRESHES = { '5m': 12, '1h': 2 };

export interface Exchange {
  request: ModelRequest;
  /** An entry's life starts with its request, not with the reply. */
  sentAt: number;
  reply: Reply;
}

/**
 * Keeps a request in the cache while its reply's calls run, until the returned function is called. A subagent or a build
 * can outlast the entry, and the next request is sure to need it.
 */
export function keepCached(agent: Agent, { request, sentAt, reply }: Exchange): () => void {
  const { cacheTtl } = request;
  if (cacheTtl === undefined || cachedTokens(reply.usage) === 0) return () => {};
  let controller: AbortController | undefined;
  let timer: NodeJS.Timeout | undefined;

  const schedule = (since: number, left: number): void => {
    const expiresAt = since + CACHE_TTL_MS[cacheTtl];
    const delay = Math.max(0, expiresAt - MARGIN_MS - Date.now());
    // A refresh only saves money, so after a failure the entry is left to expire.
    if (left > 0) timer = setTimeout(() => void refresh(expiresAt, left).catch(() => {}), delay);
  };
  const refresh = async (expiresAt: number, left: number): Promise<void> => {
    // After a long reply or a machine's sleep there is nothing left to renew.
    if (Date.now() >= expiresAt || !canRefresh(agent, request, reply)) return;
    const { signal } = (controller = new AbortController());
    const startedAt = Date.now();
    const { usage, costUsd } = await agent.meter.refreshCache(agent.client, request, signal);
    signal.throwIfAborted();
    agent.conversation.record({ type: 'spend', usage, costUsd, cacheTtl });
    // A gateway that wrote a reply after all would do so each time.
    if (usage.output_tokens === 0) schedule(startedAt, left - 1);
  };

  schedule(sentAt, MAX_REFRESHES[cacheTtl]);
  return () => {
    clearTimeout(timer);
    controller?.abort();
  };
}

/** Thinking with a budget rules out an empty reply, and a fallback model's reply was not cached under this request. */
function canRefresh({ client }: Agent, request: ModelRequest, reply: Reply): boolean {
  const facts = factsOf(client.describe(request.model).id);
  return (
    reply.api === 'anthropic' &&
    facts !== undefined &&
    facts.generation >= 4.6 &&
    facts.name === factsOf(reply.model)?.name
  );
}
