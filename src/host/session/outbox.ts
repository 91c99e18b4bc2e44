import type { Notice, SessionEvent } from '../../sdk/index.ts';
import type { Channel } from './channel.ts';

const MAX_BACKLOG = 200;

/** Sends each event to the running turn's stream, or between turns to the subscribers. */
export class Outbox {
  turn: Channel<SessionEvent> | undefined;
  readonly #listeners = new Set<(event: SessionEvent) => void>();
  /** What happened while nobody listened. */
  #backlog: SessionEvent[] = [];

  readonly emit = (event: SessionEvent): void => {
    if (this.turn !== undefined) return this.turn.push(event);
    for (const listener of this.#listeners) listener(event);
    if (this.#listeners.size === 0 && this.#backlog.length < MAX_BACKLOG) this.#backlog.push(event);
  };

  readonly notify = (level: Notice['level'], text: string): void => this.emit({ type: 'notice', level, text });

  readonly warn = (text: string): void => this.notify('warning', text);

  readonly subscribe = (listener: (event: SessionEvent) => void): (() => void) => {
    this.#listeners.add(listener);
    for (const event of this.#backlog.splice(0)) listener(event);
    return () => this.#listeners.delete(listener);
  };
}
