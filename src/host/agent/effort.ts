import type { Agent } from './contract.ts';

/** Logs the effort for the next request, if it has changed: with the latest message where that keeps the cache. */
export async function updateEffort(agent: Agent): Promise<void> {
  const { conversation, effort } = agent;
  const { effort: logged, messageList } = conversation.history;
  if (logged !== undefined && effort === (logged.changes.at(-1)?.effort ?? logged.initial)) return;
  // A message must name a level, and the server does not say which one is a model's default.
  if (logged === undefined || effort === undefined || !agent.client.describe(agent.model).takesEffortMessages) {
    conversation.record({ type: 'effort', effort });
    // That makes a new prefix due if messages held earlier changes.
    return agent.systemPrompt.update();
  }
  // After results alone, the server would wait for the next prompt to apply it.
  if (messageList.hasOnlyResults) conversation.note(`The user set the effort to ${effort}. Go on.`);
  conversation.record({ type: 'effort', effort, withMessage: true });
}
