import type { Choice, ModelInfo } from '../../sdk/index.ts';
import { count } from './format.ts';

export const MODEL_QUESTION = 'Which model? Prices are for a million tokens in/out.';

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
    model.isWindowAssumed
      ? 'window unknown'
      : `${model.contextWindow.toLocaleString('en-US', { notation: 'compact' })} tokens`,
    price ? `${rate(price.input)}/${rate(price.output)}` : 'price unknown',
  ];
  return { value: id, label: id, description: facts.filter(Boolean).join(' · ') };
}

function rate(usd: number): string {
  return `$${Number.isInteger(usd) ? usd : usd.toFixed(2)}`;
}
