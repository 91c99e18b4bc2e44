import { StalePrefixError } from '../model/contract.ts';
import type { Agent } from './contract.ts';

/**
 * Sends again under a new prefix, once for each kind of refusal. A new prefix leaves out what the server will not take:
 * thinking from another provider, or a feature that a gateway lacks. So `send` must build its request each time.
 */
export async function retryIfStale<T>(agent: Agent, send: () => Promise<T>): Promise<T> {
  const refusals = new Set<unknown>();
  for (;;) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof StalePrefixError) || refusals.has(error.constructor)) throw error;
      refusals.add(error.constructor);
      agent.conversation.record({ type: 'reasoning_dropped' });
      await agent.systemPrompt.rebuild();
    }
  }
}
