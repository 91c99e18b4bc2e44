import type { ModelInfo, Settings } from '../../sdk/index.ts';
import { ALIASES, factsOf, LISTED_MODELS, type ModelFacts } from './catalog.ts';
import { awsRegion, chooseEndpoint, variable, type Env, type Provider } from './endpoint.ts';

/** Half of what the newest models allow: ample for a reply, and clouds reserve quota by it. */
const MAX_OUTPUT_TOKENS = 64_000;

/** Claude Code's settings may hold these. */
const OPUS_NAMES = /^(default|best|opusplan)$/i;

/** Takes a name or an alias, and gives the model as the chosen provider knows it. */
export function describeModel(model: string, env: Env, settings: Settings): ModelInfo {
  const { provider } = chooseEndpoint(env, settings);
  const idOf = (name: string): string => providerName(resolveAlias(name, env), provider, env);
  const id = idOf(model.trim());
  const facts = factsOf(id);
  const generation = facts?.generation ?? 0;
  const contextWindow = settings.contextWindow ?? defaultWindow(generation, provider);
  const outputLimit = generation >= 4.5 ? MAX_OUTPUT_TOKENS : 16_000;
  const canSearch = settings.webSearch ?? (provider === 'gateway' ? facts !== undefined : provider !== 'bedrock');
  const basicSearch = provider === 'vertex' || generation < 4.6;
  return {
    id,
    alias: ALIASES.keys().find((alias) => idOf(alias) === id),
    provider,
    contextWindow,
    maxOutputTokens: settings.maxOutputTokens ?? Math.min(outputLimit, Math.floor(contextWindow / 3)),
    price: facts?.price,
    defersTools: settings.deferTools ?? generation >= 4.5,
    takesEffortMessages: settings.effortMessages !== false && hasEffortMessages(facts),
    readsPdf: facts !== undefined,
    writesPatches: /\bgpt-(4\.1|[5-9]|oss)|\bcodex\b/i.test(id),
    webSearchTool: canSearch ? (basicSearch ? 'web_search_20250305' : 'web_search_20260318') : undefined,
  };
}

export function knownModels(env: Env, settings: Settings): ModelInfo[] {
  const models = [...ALIASES.keys(), ...LISTED_MODELS].map((name) => describeModel(name, env, settings));
  return [...new Map(models.map((model) => [model.id, model])).values()];
}

/** Of the fifth generation's first models, only Opus has them. */
function hasEffortMessages(facts: ModelFacts | undefined): boolean {
  return facts !== undefined && (facts.generation > 5 || facts.name === 'claude-opus-5');
}

function defaultWindow(generation: number, provider: Provider): number {
  if (generation >= 4.6) return 1_000_000;
  return generation === 0 && provider === 'gateway' ? 128_000 : 200_000;
}

function resolveAlias(model: string, env: Env): string {
  // Claude Code's settings ask for the long window with this suffix. The models that have one need no asking.
  const name = model.replace(/\[1m\]$/i, '').replace(OPUS_NAMES, 'opus');
  const target = ALIASES.get(name.toLowerCase());
  if (target === undefined) return name;
  return variable(env, `ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`) ?? target;
}

/** Only a Claude API name is translated. A cloud's own name, an ARN or a deployment goes as it is. */
function providerName(name: string, provider: Provider, env: Env): string {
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
