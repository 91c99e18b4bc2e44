import type { CallOutcome } from './ports.ts';

const WARN_AT = 3;
const STOP_AT = 6;

/** Notices a model that makes the same failing calls in one reply after another. */
export class RepetitionGuard {
  #last: string | undefined;
  #count = 0;

  /** Returns a warning for the model when one is due, and throws when warning has not helped. */
  observe(outcomes: readonly CallOutcome[]): string | undefined {
    const allFailed = outcomes.length > 0 && outcomes.every(({ result }) => result.isError);
    const calls = allFailed ? JSON.stringify(outcomes.map(({ call }) => [call.name, call.input])) : undefined;
    this.#count = calls !== undefined && calls === this.#last ? this.#count + 1 : 1;
    this.#last = calls;
    if (this.#count >= STOP_AT) {
      const name = outcomes[0]?.call.name ?? 'tool';
      throw new Error(
        `Stopped, because the model repeated one failing ${name} call ${STOP_AT} times. Give it a hint and go on.`,
      );
    }
    if (this.#count !== WARN_AT) return undefined;
    return `The same call has now failed ${WARN_AT} times. Take another approach, or say what blocks you.`;
  }
}
