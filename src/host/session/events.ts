import type { Notice, SessionEvent } from '../../sdk/index.ts';
import type { EventSink } from '../agent/contract.ts';

const MAX_BACKLOG = 200;

/** The one way from a session to its front end. An event joins the running turn's stream, or else goes to the subscribers. */
export class EventBus implements EventSink {
  readonly #listeners = new Set<(event: SessionEvent) => void>();
  /** What happened while nobody listened. */
  readonly #backlog: SessionEvent[] = [];
  #stream: TurnStream | undefined;

  readonly emit = (event: SessionEvent): void => {
    const stream = this.#stream;
    if (event.type === 'turn_end') this.#stream = undefined;
    if (stream !== undefined) return stream.push(event);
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

  drained(): Promise<void> | undefined {
    return this.#stream?.drained();
  }

  /** Gives the events from now until the next `turn_end` to one reader. */
  streamTurn(signal: AbortSignal): AsyncIterable<SessionEvent> {
    return (this.#stream = new TurnStream(signal));
  }
}

class TurnStream {
  readonly #signal: AbortSignal;
  readonly #queue: SessionEvent[] = [];
  #wakeReader: (() => void) | undefined;
  /** Set while the reader is behind. */
  #caughtUp: PromiseWithResolvers<void> | undefined;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#caughtUp?.resolve());
  }

  push(event: SessionEvent): void {
    this.#queue.push(event);
    this.#caughtUp ??= Promise.withResolvers();
    this.#wakeReader?.();
  }

  /** A cancelled turn does not wait, since its reader may never come back. */
  drained(): Promise<void> | undefined {
    return this.#signal.aborted ? undefined : this.#caughtUp?.promise;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<SessionEvent, void> {
    for (;;) {
      while (this.#queue.length > 0) {
        for (const event of this.#queue.splice(0)) {
          yield event;
          if (event.type === 'turn_end') return;
        }
      }
      this.#caughtUp?.resolve();
      this.#caughtUp = undefined;
      await new Promise<void>((resolve) => (this.#wakeReader = resolve));
    }
  }
}
