import type { SessionEvent } from '../../../sdk/index.ts';

/** A reply that is over this soon is never held, so a run of quick steps loses no time. */
const BRIEF_MS = 250;
/** About 1,000 tokens a second. Faster text comes in large pieces anyway, and holding it would slow it. */
const FAST_CHARS_PER_MS = 4;

/** Tells when a reply is coming a few characters at a time, so that most of its cost is in waking for each piece. */
export class SlowStreamDetector {
  #run: { startedAt: number; chars: number } | undefined;

  /** Takes each of a turn's events in order. */
  isSlowAt(event: SessionEvent): boolean {
    if (event.type !== 'text_delta' && event.type !== 'thinking_delta') {
      this.#run = undefined;
      return false;
    }
    this.#run ??= { startedAt: Date.now(), chars: 0 };
    this.#run.chars += event.text.length;
    return Date.now() - this.#run.startedAt > BRIEF_MS + this.#run.chars / FAST_CHARS_PER_MS;
  }
}
