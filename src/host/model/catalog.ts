import type { Price } from '../../sdk/index.ts';

export interface ModelFacts {
  /** As in 4.6. What a model supports follows from it. */
  generation: number;
  /** The name in the Claude API, without a date. */
  name: string;
  price?: Price;
  /** The Claude API no longer serves it. A cloud may, and old logs name it. */
  isRetired?: true;
  /** The release date, where the clouds make it part of the name. */
  snapshot?: string;
}

export const ALIASES: ReadonlyMap<string, string> = new Map([
  ['opus', 'claude-opus-5-6'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', 'claude-haiku-5-5'],
  ['fable', 'claude-fable-5-2'],
]);

const usd = (input: number, output: number, cacheRead: number): Price => ({ input, output, cacheRead });

const LISTED: Record<string, Omit<ModelFacts, 'generation' | 'name'>> = {
  'claude-opus-5-6': { price: usd(4, 20, 0.2) },
  'claude-sonnet-5-6': { price: usd(2, 10, 0.1) },
  'claude-haiku-5-5': { price: { ...usd(0.1, 0.5, 0.01), tiers: [{ above: 100_000, ...usd(0.5, 2.5, 0.05) }] } },
  'claude-fable-5-2': { price: usd(8, 40, 0.2) },
  'claude-fable-5-1': { price: usd(10, 50, 0.25) },
  'claude-fable-5': { price: usd(10, 50, 1) },
  'claude-opus-5-5': { price: usd(4, 20, 0.2) },
  'claude-opus-5': { price: usd(5, 25, 0.5) },
  'claude-opus-4-8': { price: usd(5, 25, 0.5) },
  'claude-opus-4-7': { price: usd(5, 25, 0.5) },
  'claude-opus-4-6': { price: usd(5, 25, 0.5) },
  'claude-opus-4-5': { price: usd(5, 25, 0.5), snapshot: '20251101' },
  'claude-sonnet-5-5': { price: usd(2, 10, 0.1) },
  'claude-sonnet-5': { price: usd(2, 10, 0.2) },
  'claude-sonnet-4-6': { price: usd(3, 15, 0.3) },
  'claude-sonnet-4-5': { price: usd(3, 15, 0.3), snapshot: '20250929', isRetired: true },
  'claude-haiku-4-5': { price: usd(1, 5, 0.1), snapshot: '20251001' },
};

export const LISTED_MODELS: readonly string[] = Object.keys(LISTED).filter((name) => !LISTED[name]?.isRetired);

/** Reads a Claude model out of any provider's name for it. One that is newer than the table has no price. */
export function factsOf(id: string): ModelFacts | undefined {
  const [, family, major, minor] = /claude-([a-z]+)-(\d{1,2})(?:[-.](\d))?(?!\d)/.exec(id) ?? [];
  if (family === undefined) return undefined;
  const name = `claude-${family}-${major}${minor === undefined ? '' : `-${minor}`}`;
  return { name, generation: Number(`${major}.${minor ?? 0}`), ...LISTED[name] };
}
