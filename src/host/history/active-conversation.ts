import type { Conversation } from './conversation.ts';

export type StartCause = 'startup' | 'resume' | 'clear';

/** The conversation that a session's main agent is in. Clearing, resuming and forking put another in its place. */
export class ActiveConversation {
  #current: Conversation;
  #startCause: StartCause | undefined;

  constructor(conversation: Conversation, cause: StartCause) {
    this.#current = conversation;
    this.#startCause = cause;
  }

  get current(): Conversation {
    return this.#current;
  }

  switchTo(conversation: Conversation, cause: StartCause): void {
    this.#current.close();
    this.#current = conversation;
    this.#startCause = cause;
  }

  /** How the current conversation began. Each gives this once, for its SessionStart hooks. */
  takeStartCause(): StartCause | undefined {
    const cause = this.#startCause;
    this.#startCause = undefined;
    return cause;
  }
}
