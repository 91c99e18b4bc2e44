import { BrokenStreamError } from './protocols/protocol.ts';

const MAX_TICK_MS = 2000;
/** Ticks this far apart by the wall clock mean that the machine slept. */
const SLEEP_MS = 20_000;
/** A connection seldom survives that, and nothing says so, so it gets only this long to show life. */
const AFTER_SLEEP_MS = 10_000;

export class StalledStreamError extends Error {}

/** Reports a stream that has been silent for too long. */
export class Watchdog {
  readonly #idleMs: number;
  readonly #timer: NodeJS.Timeout;
  #deadline = 0;
  #hasSlept = false;

  constructor(idleMs: number, onSilence: (error: Error) => void) {
    this.#idleMs = idleMs;
    this.restart();
    let tickedAt = Date.now();
    const tick = (): void => {
      if (Date.now() - tickedAt > SLEEP_MS && this.#deadline !== Infinity) {
        this.#deadline = performance.now() + AFTER_SLEEP_MS;
        this.#hasSlept = true;
      }
      tickedAt = Date.now();
      if (performance.now() < this.#deadline) return;
      if (this.#hasSlept) onSilence(new BrokenStreamError('The connection was lost while this machine slept'));
      else onSilence(new StalledStreamError(`The server sent nothing for ${idleMs / 1000} s`));
    };
    this.#timer = setInterval(tick, Math.min(MAX_TICK_MS, idleMs / 4));
  }

  restart(): void {
    this.#deadline = performance.now() + this.#idleMs;
    this.#hasSlept = false;
  }

  pause(): void {
    this.#deadline = Infinity;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
