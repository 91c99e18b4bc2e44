import type { ModelInfo } from '../../sdk/index.ts';
import type { Charge, ModelEvent } from './contract.ts';
import { ratesFor } from './cost.ts';

const CHARS_PER_TOKEN = 4;
const NO_USAGE = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };

/** The cost of a reply that breaks off. Servers count output only at a reply's end, so it is estimated from what arrived. */
export class UnfinishedCharge {
  #reported: Charge | undefined;
  #chars = 0;
  /** Of the call that is still being written. */
  #callChars = 0;

  observe(event: ModelEvent): void {
    if (event.type === 'unfinished') this.#reported = event;
    else if (event.type === 'text_delta' || event.type === 'thinking_delta') this.#chars += event.text.length;
    else if (event.type === 'input_progress') this.#callChars = event.chars;
    else if (event.type === 'tool_use') {
      this.#chars += JSON.stringify(event.block.input).length;
      this.#callChars = 0;
    }
  }

  /** Undefined if nothing was counted and nothing arrived. */
  total({ id, price }: ModelInfo): Charge | undefined {
    const { model, usage, costUsd } = this.#reported ?? { model: id, usage: NO_USAGE, costUsd: 0 };
    const estimated = Math.floor((this.#chars + this.#callChars) / CHARS_PER_TOKEN);
    const uncounted = estimated - usage.output_tokens;
    if (uncounted <= 0) return this.#reported;
    return {
      model,
      usage: { ...usage, output_tokens: estimated },
      costUsd: price && costUsd !== null ? costUsd + (uncounted * ratesFor(price, usage).output) / 1e6 : null,
    };
  }
}
