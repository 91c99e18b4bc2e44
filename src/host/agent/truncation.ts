import { inputTokens, type Usage } from '../../sdk/index.ts';
import type { EventSink } from './contract.ts';

/** Below these, a count that stands still says nothing. */
const MIN_PROMPT_TOKENS = 2000;
const MIN_ADDED_TOKENS = 1000;

/** Notices a server that drops what does not fit without saying so, as Ollama does: its count stops growing. */
export class TruncationDetector {
  readonly #events: EventSink;
  #previous: Usage | undefined;
  #hasWarned = false;

  constructor(events: EventSink) {
    this.#events = events;
  }

  /** `expected` is the size that claw had estimated for the request. */
  observe(expected: number, usage: Usage): void {
    const previous = this.#previous;
    this.#previous = usage;
    if (previous === undefined || this.#hasWarned) return;
    const [before, now] = [inputTokens(previous), inputTokens(usage)];
    const added = expected - before - previous.output_tokens;
    if (now > before || now < MIN_PROMPT_TOKENS || added < MIN_ADDED_TOKENS) return;
    this.#hasWarned = true;
    const text = `The conversation grew, but the server still counts ${now} tokens, so it seems to be dropping some. Give it a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH), and set "contextWindow" to match.`;
    this.#events.emit({ type: 'notice', level: 'warning', text });
  }
}
