import type { CallOutcome } from '../scheduler/contract.ts';

const WARN_AT = 3;
const STOP_AT = 6;

/** Notices a model that makes the same failing calls again and again, with no progress in between. */
export class RepetitionGuard {
  /** How often each reply's calls have failed. */
  readonly #failures = new Map<string, number>();

  /** Returns a warning for the model when one is due, and throws when warning has not helped. */
  observe(outcomes: readonly CallOutcome[]): string | undefined {
    const failed = outcomes.find(({ result }) => result.isError);
    if (failed === undefined) {
      this.#failures.clear();
      return undefined;
    }
    const calls = JSON.stringify(outcomes.map(({ call }) => [call.name, call.input]));
    const count = (this.#failures.get(calls) ?? 0) + 1;
    // Something new has worked, such as another edit before the same failing test.
    if (count === 1 && outcomes.some(({ result }) => !result.isError)) this.#failures.clear();
    this.#failures.set(calls, count);
    if (count >= STOP_AT) {
      throw new Error(
        `Stopped, because the model repeated one failing ${failed.call.name} call ${STOP_AT} times. Give it a hint and go on.`,
      );
    }
    if (count !== WARN_AT) return undefined;
    return `The same call has now failed ${WARN_AT} times. Take another approach, or say what blocks you.`;
  }
}
