import type { Choice, ModelInfo } from '../../sdk/index.ts';
import { count } from './format.ts';

export const MODEL_QUESTION = 'Which model? Prices are for a million tokens.';

export function windowOf({ contextWindow, isWindowAssumed }: ModelInfo): string {
  return isWindowAssumed
    ? `unknown, so claw works with ${count(contextWindow)} tokens`
    : `${count(contextWindow)} tokens`;
}

export function modelChoice(model: ModelInfo, isCurrent = false): Choice {
  const { id, alias, price } = model;
  const facts = [
    isCurrent && 'current',
    alias,
    model.isWindowAssumed ? 'window unknown' : windowOf(model),
    price ? `$${price.input.toFixed(2)} in, $${price.output.toFixed(2)} out` : 'price unknown',
  ];
  return { value: id, label: id, description: facts.filter(Boolean).join(' · ') };
}
