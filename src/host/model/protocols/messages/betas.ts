import type { ModelInfo } from '../../../../sdk/index.ts';
import { factsOf } from '../../catalog.ts';
import type { ModelRequest } from '../../contract.ts';
import { optionsOf, type RequestOption } from './request-options.ts';

const EFFORT_MESSAGES = 'mid-conversation-output-config-2026-07-01';
const TOOL_SEARCH = 'tool-search-tool-2025-10-19';
const ADVANCED_TOOL_USE = 'advanced-tool-use-2025-11-20';
const EAGER_INPUT = 'fine-grained-tool-streaming-2025-05-14';
const OPTION_BETAS: Partial<Record<RequestOption, string>> = {
  'progress updates': 'thinking-display-updates-2026-08-18',
  'block binding': 'thinking-binding-controls-2026-08-01',
  'interleaved thinking': 'interleaved-thinking-2025-05-14',
};

/** The features for keeping the cache that a request uses. Not every server has them. */
export function cacheFeaturesOf(request: ModelRequest, model: ModelInfo): ('deferred tools' | 'effort messages')[] {
  const hasDeferred = (request.defersTools && model.defersTools) || request.tools.some((tool) => tool.defer_loading);
  const hasEffort = model.takesEffortMessages && request.effortChanges?.length;
  return [...(hasDeferred ? ['deferred tools' as const] : []), ...(hasEffort ? ['effort messages' as const] : [])];
}

/** The beta headers for those features and for the request's options, as the provider names them. */
export function betasFor(request: ModelRequest, model: ModelInfo): string[] {
  const forCache = cacheFeaturesOf(request, model).map((feature) =>
    feature === 'effort messages' ? EFFORT_MESSAGES : toolSearchBeta(model),
  );
  const forOptions = optionsOf(request, model).map((option) =>
    option === 'eager input' && hasOlderApi(model) ? EAGER_INPUT : OPTION_BETAS[option],
  );
  return [...forCache, ...forOptions].filter((beta) => beta !== undefined);
}

/** Bedrock serves Claude before 4.7 with the older version of the API, where some of today's fields are betas. */
export function hasOlderApi({ id, provider }: ModelInfo): boolean {
  return provider === 'bedrock' && (factsOf(id)?.generation ?? 0) < 4.7;
}

function toolSearchBeta(model: ModelInfo): string | undefined {
  if (model.provider === 'foundry') return ADVANCED_TOOL_USE;
  return model.provider === 'vertex' || hasOlderApi(model) ? TOOL_SEARCH : undefined;
}
