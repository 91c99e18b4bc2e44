import type { ModelApiName, ModelInfo, Price, Settings } from '../../sdk/index.ts';
import { ALIASES, factsOf, LISTED_MODELS, type ModelFacts } from './catalog.ts';
import { awsRegion, chooseEndpoint, variable, type Endpoint, type Env } from '../routes/endpoint.ts';
import type { NamedProvider } from '../routes/named-provider.ts';

const MAX_OUTPUT_TOKENS = 128_000;
const UNKNOWN_OUTPUT_TOKENS = 16_000;
const UNKNOWN_WINDOW = 128_000;
const SMALL_WINDOW = 16_000;

/** Claude Code's settings may hold these. */
const OPUS_NAMES = /^(default|best|opusplan)$/i;

/** What a catalog or a server says of a named provider's model. */
export interface Listing {
  name: string;
  api?: ModelApiName;
  contextWindow?: number;
  maxOutputTokens?: number;
  price?: Price;
  reasoning?: boolean;
  images?: boolean;
}

/** Takes a name or an alias with no provider, and gives the model as the Claude API, a cloud or a gateway knows it. */
export function describeModel(model: string, env: Env, settings: Settings): ModelInfo {
  const { provider, baseUrl } = chooseEndpoint(env, settings);
  const idOf = (name: string): string => providerName(resolveAlias(name, env), provider, env);
  const id = idOf(model.trim());
  const facts = factsOf(id);
  const canSearch = settings.webSearch ?? (provider === 'gateway' ? facts !== undefined : provider !== 'bedrock');
  // Foundry takes the newer tool only where Anthropic hosts the deployment, which nothing tells claw.
  const basicSearch = provider === 'vertex' || provider === 'foundry' || (facts?.generation ?? 0) < 4.6;
  return {
    id,
    alias: ALIASES.keys().find((alias) => idOf(alias) === id),
    provider,
    baseUrl,
    ...abilities({ name: id }, settings, provider === 'gateway' ? UNKNOWN_WINDOW : 200_000),
    webSearchTool: canSearch ? (basicSearch ? 'web_search_20250305' : 'web_search_20260318') : undefined,
  };
}

/** The model's own settings come first, then the general ones, then the listing. */
export function describeNamed(provider: NamedProvider, listing: Listing, settings: Settings): ModelInfo {
  const { price, contextWindow, maxOutputTokens, ...own } = provider.settings.models?.[listing.name] ?? {};
  const api = provider.settings.api ?? listing.api ?? provider.api;
  const limits = {
    contextWindow: contextWindow ?? settings.contextWindow,
    maxOutputTokens: maxOutputTokens ?? settings.maxOutputTokens,
  };
  const given = {
    ...own,
    api,
    ...(price && {
      price: { ...price, cacheRead: price.cacheRead ?? price.input, cacheWrite: price.cacheWrite ?? price.input },
    }),
  };
  return {
    id: `${provider.name}/${listing.name}`,
    provider: provider.name,
    baseUrl: provider.baseUrl,
    ...abilities({ ...listing, ...given }, { ...settings, ...limits }, UNKNOWN_WINDOW),
  };
}

/** Claude's own features need both Claude and the Messages API. */
function abilities(listing: Listing, settings: Settings, assumedWindow: number): Omit<ModelInfo, 'id' | 'provider'> {
  const { name, api = 'anthropic' } = listing;
  const facts = factsOf(name);
  const claude = api === 'anthropic' ? facts : undefined;
  const window =
    settings.contextWindow ?? listing.contextWindow ?? (facts && (facts.generation >= 4.6 ? 1_000_000 : 200_000));
  const contextWindow = window ?? assumedWindow;
  const outputLimit = Math.min(MAX_OUTPUT_TOKENS, listing.maxOutputTokens ?? outputLimitOf(facts));
  return {
    name,
    api,
    contextWindow,
    isWindowAssumed: window === undefined,
    maxOutputTokens: settings.maxOutputTokens ?? Math.min(outputLimit, Math.floor(contextWindow / 3)),
    price: listing.price ?? facts?.price,
    reasons: listing.reasoning ?? (facts && true),
    readsImages: listing.images ?? (facts && true),
    defersTools: api === 'anthropic' && (settings.deferTools ?? (claude?.generation ?? 0) >= 4.5),
    takesEffortMessages: settings.effortMessages !== false && hasEffortMessages(claude),
    readsPdf: claude !== undefined,
    writesPatches: /\bgpt-(4\.1|[5-9]|oss)|\bcodex\b/i.test(name),
  };
}

export function smallWindowWarning({ id, provider, contextWindow }: ModelInfo): string | undefined {
  if (contextWindow >= SMALL_WINDOW) return undefined;
  const how = provider === 'ollama' ? 'with OLLAMA_CONTEXT_LENGTH=65536' : 'with a larger one';
  return `${id} has a window of ${contextWindow} tokens, which few tasks fit in. Start its server ${how}.`;
}

export function knownModels(env: Env, settings: Settings): ModelInfo[] {
  const models = [...ALIASES.keys(), ...LISTED_MODELS].map((name) => describeModel(name, env, settings));
  return [...new Map(models.map((model) => [model.id, model])).values()];
}

function outputLimitOf(facts: ModelFacts | undefined): number {
  if (facts === undefined || facts.generation < 4.5) return UNKNOWN_OUTPUT_TOKENS;
  return facts.generation >= 4.6 ? MAX_OUTPUT_TOKENS : 64_000;
}

/** Of the fifth generation's first models, only Opus has them. */
function hasEffortMessages(facts: ModelFacts | undefined): boolean {
  return facts !== undefined && (facts.generation > 5 || facts.name === 'claude-opus-5');
}

function resolveAlias(model: string, env: Env): string {
  // Claude Code's settings ask for the long window with this suffix. The models that have one need no asking.
  const name = model.replace(/\[1m\]$/i, '').replace(OPUS_NAMES, 'opus');
  const target = ALIASES.get(name.toLowerCase());
  if (target === undefined) return name;
  return variable(env, `ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`) ?? target;
}

/** Only a Claude API name is translated. A cloud's own name, an ARN or a deployment goes as it is. */
function providerName(name: string, provider: Endpoint['provider'], env: Env): string {
  const facts = factsOf(name);
  if (facts === undefined || ![facts.name, `${facts.name}-${facts.snapshot}`].includes(name)) return name;
  if (provider === 'bedrock') return bedrockName(facts, awsRegion(env));
  if (provider === 'vertex' && facts.snapshot) return `${facts.name}@${facts.snapshot}`;
  return provider === 'foundry' ? facts.name : name;
}

/** An inference profile that keeps requests in the region's geography, where Bedrock has one. */
function bedrockName({ name, snapshot }: ModelFacts, region: string): string {
  const geography = /^(us-gov|us|eu)-/.exec(region)?.[1] ?? 'global';
  const version = snapshot ? `-${snapshot}-v1:0` : name === 'claude-opus-4-6' ? '-v1' : '';
  return `${geography}.anthropic.${name}${version}`;
}
