import { messageOf } from '../../lib/errors.ts';
import type { SessionEvent, TurnEnd, WatchedFileChange } from '../../sdk/index.ts';
import { RefusalError } from '../agent/loop.ts';
import { LimitError, Meter } from '../agent/meter.ts';
import { Channel } from './channel.ts';
import { relay } from './relay.ts';
import type { Services } from './services.ts';

export type Ending = Pick<TurnEnd, 'reason' | 'text' | 'error' | 'stopReason' | 'structuredOutput'>;
export type TurnWork = (signal: AbortSignal) => AsyncGenerator<SessionEvent, Ending>;

export interface TurnListener {
  started(): void;
  ended(): void;
}

/** Runs one piece of work at a time, and sees that each ends exactly once, however it ends. */
export class Turns {
  readonly #services: Services;
  readonly #listener: TurnListener;
  #running: { controller: AbortController; ended: Promise<void> } | undefined;
  #isClosed = false;
  #spentUsd = 0;

  constructor(services: Services, listener: TurnListener) {
    this.#services = services;
    this.#listener = listener;
  }

  async *run(work: TurnWork, outer: AbortSignal | undefined): AsyncGenerator<SessionEvent, void> {
    const meter = new Meter(this.#services.options, this.#spentUsd);
    if (this.#running !== undefined || this.#isClosed) {
      const error = this.#isClosed
        ? 'The session is closed.'
        : 'A turn is still running. Wait for its end, or steer it.';
      yield turnEnd({ reason: 'error', text: '', error }, meter, Date.now());
      return;
    }
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    const channel = new Channel<SessionEvent>();
    controller.signal.addEventListener('abort', () => channel.unblock());
    outer?.addEventListener('abort', cancel);
    if (outer?.aborted) cancel();
    const ended = this.#drive(work, meter, channel, controller.signal);
    this.#running = { controller, ended };
    try {
      yield* channel;
    } finally {
      // If the consumer left early, the turn still winds up, so that the log gets each result.
      outer?.removeEventListener('abort', cancel);
      cancel();
      await ended;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#running?.controller.abort();
    await this.#running?.ended;
  }

  async #drive(work: TurnWork, meter: Meter, channel: Channel<SessionEvent>, signal: AbortSignal): Promise<void> {
    const { state, outbox, permissions, writes } = this.#services;
    const startedAt = Date.now();
    state.turn = { meter, signal };
    outbox.turn = channel;
    this.#listener.started();
    let ending: Ending;
    try {
      ending = await relay(work(signal), (event) => channel.send(event));
    } catch (error) {
      ending = signal.aborted ? { reason: 'interrupted', text: '' } : failedEnding(error);
    }
    const changes = writes.takeChanges();
    permissions.endTurn();
    this.#listener.ended();
    this.#spentUsd += meter.spending.costUsd ?? 0;
    state.turn = outbox.turn = this.#running = undefined;
    channel.push(turnEnd(ending, meter, startedAt, changes));
    channel.close();
  }
}

function failedEnding(error: unknown): Ending {
  const reason = error instanceof LimitError ? error.reason : 'error';
  return { reason, text: '', error: messageOf(error), ...(error instanceof RefusalError && { stopReason: 'refusal' }) };
}

function turnEnd(
  ending: Ending,
  meter: Meter,
  startedAt: number,
  watchedFileChanges: WatchedFileChange[] = [],
): TurnEnd {
  return {
    type: 'turn_end',
    ...ending,
    ...meter.spending,
    byModel: meter.byModel,
    durationMs: Date.now() - startedAt,
    apiDurationMs: meter.apiDurationMs,
    denials: meter.denials,
    watchedFileChanges,
  };
}
