import type { Secrets } from '../secrets/index.ts';
import type { Fact } from './entries.ts';

/**
 * Masks what claw adds to a conversation. The words of the person and the model stay as they are, and a result or a
 * briefing comes masked. Nothing is masked again later, so what the model has seen never changes.
 */
export function maskFact(fact: Fact, secrets: Secrets): Fact {
  switch (fact.type) {
    case 'note':
      secrets.expectChanges();
      return { ...fact, text: secrets.mask(fact.text) };
    case 'prompt': {
      secrets.expectChanges();
      const blocks = fact.blocks.map((block) =>
        block.type === 'text' ? { ...block, text: secrets.mask(block.text) } : block,
      );
      return { ...fact, blocks };
    }
    default:
      return fact;
  }
}
