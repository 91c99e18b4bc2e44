// pi-ai's catalog of models, which is renewed with that package. Each provider's part loads only when it is asked for.
import type { Api, Model } from '@earendil-works/pi-ai';
import type { ModelApiName, Price, Rates } from '../../../sdk/index.ts';
import { factsOf } from '../catalog.ts';
import type { Listing } from '../describe.ts';
import type { NamedProvider } from '../../routes/named-provider.ts';

export type CatalogEntry = Model<Api>;

const PARTS: Record<string, () => Promise<Record<string, CatalogEntry>>> = {
  openai: async () => (await import('@earendil-works/pi-ai/providers/openai.models')).OPENAI_MODELS,
  google: async () => (await import('@earendil-works/pi-ai/providers/google.models')).GOOGLE_MODELS,
  openrouter: async () => (await import('@earendil-works/pi-ai/providers/openrouter.models')).OPENROUTER_MODELS,
  deepseek: async () => (await import('@earendil-works/pi-ai/providers/deepseek.models')).DEEPSEEK_MODELS,
  xai: async () => (await import('@earendil-works/pi-ai/providers/xai.models')).XAI_MODELS,
  mistral: async () => (await import('@earendil-works/pi-ai/providers/mistral.models')).MISTRAL_MODELS,
  groq: async () => (await import('@earendil-works/pi-ai/providers/groq.models')).GROQ_MODELS,
  cerebras: async () => (await import('@earendil-works/pi-ai/providers/cerebras.models')).CEREBRAS_MODELS,
  together: async () => (await import('@earendil-works/pi-ai/providers/together.models')).TOGETHER_MODELS,
  fireworks: async () => (await import('@earendil-works/pi-ai/providers/fireworks.models')).FIREWORKS_MODELS,
  moonshotai: async () => (await import('@earendil-works/pi-ai/providers/moonshotai.models')).MOONSHOTAI_MODELS,
  zai: async () => (await import('@earendil-works/pi-ai/providers/zai.models')).ZAI_MODELS,
};

const APIS: Record<string, ModelApiName> = {
  'anthropic-messages': 'anthropic',
  'openai-responses': 'openai-responses',
  'openai-completions': 'openai-chat',
  'mistral-conversations': 'openai-chat',
  'google-generative-ai': 'gemini',
};

/** A server of the person's own that offers `gpt-5.5` is most likely a way to OpenAI's. */
const MAKERS: Partial<Record<ModelApiName, string>> = {
  'openai-responses': 'openai',
  'openai-chat': 'openai',
  gemini: 'google',
};

export async function catalogEntry(
  { name, builtIn, api }: NamedProvider,
  model: string,
): Promise<CatalogEntry | undefined> {
  const entries = (await PARTS[builtIn ? name : (MAKERS[api] ?? '')]?.()) ?? {};
  return Object.hasOwn(entries, model) ? entries[model] : undefined;
}

export async function catalogListing(provider: NamedProvider, model: string): Promise<Listing | undefined> {
  const entry = await catalogEntry(provider, model);
  return entry && listingOf(entry);
}

export async function catalogListings({ name, builtIn }: NamedProvider): Promise<Listing[]> {
  return Object.values((builtIn && (await PARTS[name]?.())) ?? {}).map(listingOf);
}

export function apiOf(entry: CatalogEntry): ModelApiName | undefined {
  return APIS[entry.api];
}

function listingOf(entry: CatalogEntry): Listing {
  const { id, contextWindow, maxTokens, reasoning, input } = entry;
  return {
    name: id,
    // Claude is best reached over its own protocol. Any other model gets its provider's.
    api: factsOf(id) && apiOf(entry),
    contextWindow,
    maxOutputTokens: maxTokens,
    price: priceOf(entry),
    reasoning,
    images: input.includes('image'),
  };
}

/** The catalog writes 0 for a price that it lacks, and less for one that varies. */
function priceOf({ id, cost }: CatalogEntry): Price | undefined {
  if (cost.input <= 0 && !id.endsWith(':free')) return undefined;
  const rates = ({ input, output, cacheRead, cacheWrite }: Required<Rates>): Rates => ({
    input,
    output,
    cacheRead: cacheRead || input,
    cacheWrite: cacheWrite || input,
  });
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...rates(tier) }));
  return { ...rates(cost), ...(tiers && { tiers: tiers.toSorted((a, b) => a.above - b.above) }) };
}
