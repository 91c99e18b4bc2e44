import type { ModelInfo } from '../../../../sdk/index.ts';
import { factsOf } from '../../catalog.ts';
import type { ModelRequest } from '../../contract.ts';

const EFFORT_MESSAGES = 'mid-conversation-output-config-2026-07-01';
const TOOL_SEARCH = 'tool-search-tool-2025-10-19';
const ADVANCED_TOOL_USE = 'advanced-tool-use-2025-11-20';

/** The beta features that a request uses, as its provider names them. */
export function betasFor(request: ModelRequest, model: ModelInfo): string[] {
  const hasDeferred = (request.defersTools && model.defersTools) || request.tools.some((tool) => tool.defer_loading);
  return [
    hasDeferred ? toolSearchBeta(model) : undefined,
    model.takesEffortMessages && request.effortChanges?.length ? EFFORT_MESSAGES : undefined,
  ].filter((beta) => beta !== undefined);
}

function toolSearchBeta({ id, provider }: ModelInfo): string | undefined {
  if (provider === 'foundry') return ADVANCED_TOOL_USE;
  // Bedrock serves Claude before 4.7 with the older version of the API.
  const isOlderApi = provider === 'bedrock' && (factsOf(id)?.generation ?? 0) < 4.7;
  return provider === 'vertex' || isOlderApi ? TOOL_SEARCH : undefined;
}
