import type { Message } from '../../sdk/index.ts';

const isThinking = ({ type }: { type: string }): boolean => type === 'thinking' || type === 'redacted_thinking';

/**
 * Thinking that the server refused, as after a move to another provider. Left in, it would fail every later request
 * of the conversation. Thinking that comes afterwards is signed over the history without it, and stays.
 */
export class StaleThinking {
  #replacements: WeakMap<Message, Message | null> | undefined;

  /** Marks all the thinking in these messages, and says whether any of it was still being sent. */
  discard(messages: readonly Message[]): boolean {
    const replacements = (this.#replacements ??= new WeakMap());
    let found = false;
    for (const message of messages) {
      if (message.role !== 'assistant' || replacements.has(message) || !message.content.some(isThinking)) continue;
      const content = message.content.filter((block) => !isThinking(block));
      replacements.set(message, content.length > 0 ? { role: 'assistant', content } : null);
      found = true;
    }
    return found;
  }

  removeFrom(messages: readonly Message[]): readonly Message[] {
    const replacements = this.#replacements;
    if (replacements === undefined) return messages;
    return messages.flatMap((message) => (replacements.has(message) ? (replacements.get(message) ?? []) : message));
  }
}
