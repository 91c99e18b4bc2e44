import type { ModelInfo } from '../../../../sdk/index.ts';
import { factsOf } from '../../catalog.ts';
import type { ModelRequest } from '../../contract.ts';

const EFFORT_MESSAGES = 'mid-conversation-output-config-2026-07-01';
const TOOL_SEARCH = 'tool-search-tool-2025-10-19';
const ADVANCED_TOOL_USE = 'advanced-tool-use-2025-11-20';

/** The features for keeping the cache that a request uses. Not every server has them. */
export function cacheFeaturesOf(request: ModelRequest, model: ModelInfo): ('deferred tools' | 'effort messages')[] {
  const hasDeferred = (request.defersTools && model.defersTools) || request.tools.some((tool) => tool.defer_loading);
  const hasEffort = model.takesEffortMessages && request.effortChanges?.length;
  return [...(hasDeferred ? ['deferred tools' as const] : []), ...(hasEffort ? ['effort messages' as const] : [])];
}

/** The beta headers for those features, as the provider names them. */
export function betasFor(request: ModelRequest, model: ModelInfo): string[] {
  return cacheFeaturesOf(request, model).flatMap((feature) =>
    feature === 'effort messages' ? EFFORT_MESSAGES : (toolSearchBeta(model) ?? []),
  );
}

function toolSearchBeta({ id, provider }: ModelInfo): string | undefined {
  if (provider === 'foundry') return ADVANCED_TOOL_USE;
  // Bedrock serves Claude before 4.7 with the older version of the API.
  const isOlderApi = provider === 'bedrock' && (factsOf(id)?.generation ?? 0) < 4.7;
  return provider === 'vertex' || isOlderApi ? TOOL_SEARCH : undefined;
}
