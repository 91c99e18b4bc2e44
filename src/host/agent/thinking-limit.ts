import { textOf, type Reply } from '../../sdk/index.ts';
import type { EventSink } from './contract.ts';
import { StopError } from './stop-error.ts';

const CAUSE = 'The model used its whole output limit on thinking';
const INSTRUCTION =
  'Your last reply reached the output limit while you were still thinking, and that thinking is lost. Do not work it all out first: take one small step now, or answer with what you have.';

/** Notices a reply that was cut before it had any text or call. Nothing of it can go on, and each try costs a whole limit. */
export class ThinkingLimitGuard {
  readonly #events: EventSink;
  #wasTold = false;

  constructor(events: EventSink) {
    this.#events = events;
  }

  /** Returns what to tell the model after such a reply, and throws after the second in a row. */
  observe({ stopReason, content }: Reply): string | undefined {
    const isEmpty = textOf(content).trim() === '' && !content.some(({ type }) => type === 'tool_use');
    const wasTold = this.#wasTold;
    this.#wasTold = stopReason === 'max_tokens' && isEmpty;
    if (!this.#wasTold) return undefined;
    if (wasTold) {
      const advice = 'Lower the effort with /effort or --effort, ask for a smaller step, or raise "maxOutputTokens".';
      throw new StopError(`${CAUSE}, twice. ${advice}`, stopReason);
    }
    this.#events.emit({
      type: 'notice',
      level: 'warning',
      text: `${CAUSE}. It is asked once more, for a smaller step.`,
    });
    return INSTRUCTION;
  }
}
