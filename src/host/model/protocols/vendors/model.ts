import type { Model } from '@earendil-works/pi-ai';
import type { ModelInfo } from '../../../../sdk/index.ts';
import { apiOf, type CatalogEntry } from '../../listings/catalog.ts';
import { serverRoot, type NamedProvider } from '../../../routes/named-provider.ts';

/** Mistral has a Chat Completions of its own. */
export type LibraryApi = 'openai-responses' | 'openai-completions' | 'mistral-conversations' | 'google-generative-ai';
export type LibraryModel = Model<LibraryApi>;

/** A model as pi-ai takes it. The catalog's entry knows its server's quirks, which hold only over the same protocol. */
export function libraryModel(
  provider: NamedProvider,
  model: ModelInfo,
  entry: CatalogEntry | undefined,
  reasoning: boolean,
): LibraryModel {
  const api = libraryApi(provider, model);
  const listed = entry && apiOf(entry) === model.api ? entry : undefined;
  return {
    id: model.name,
    name: model.name,
    api,
    provider: provider.name,
    baseUrl: api === 'mistral-conversations' ? serverRoot(provider) : provider.baseUrl,
    reasoning,
    thinkingLevelMap: entry?.thinkingLevelMap,
    input: model.readsImages === false ? ['text'] : ['text', 'image'],
    // claw works out the cost and the reply's limit itself.
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 0,
    maxTokens: model.maxOutputTokens,
    compat: { ...cautiousQuirks(provider, model, api), ...listed?.compat, supportsMidConvoEffort: false },
    // Nothing is stored at the server, so reasoning that it does unasked can come back only in this form.
    samplingParams:
      api === 'openai-responses' && model.reasons === undefined
        ? { include: ['reasoning.encrypted_content'] }
        : undefined,
  };
}

function libraryApi({ name }: NamedProvider, { api }: ModelInfo): LibraryApi {
  if (api === 'gemini') return 'google-generative-ai';
  if (api === 'openai-responses') return api;
  return name === 'mistral' ? 'mistral-conversations' : 'openai-completions';
}

/** For a model that the catalog lacks, or lists for another protocol. */
function cautiousQuirks({ name, builtIn }: NamedProvider, model: ModelInfo, api: LibraryApi): LibraryModel['compat'] {
  // Unless it is told otherwise, the Responses API makes every field of a tool required.
  if (api === 'openai-responses') return { supportsStrictMode: true };
  return {
    supportsStore: false,
    // Ollama ignores the newer name of the limit.
    maxTokensField: builtIn?.isLocal ? 'max_tokens' : undefined,
    // Without these, Claude caches nothing, and Fireworks only by chance.
    cacheControlFormat: name === 'openrouter' && model.name.includes('claude') ? 'anthropic' : undefined,
    sendSessionAffinityHeaders: name === 'fireworks' || undefined,
  };
}
