import pLimit, { type LimitFunction } from 'p-limit';
import { lazy } from '../../lib/async/lazy.ts';
import { randomId } from '../../lib/random-id.ts';
import type { JsonObject } from '../../sdk/index.ts';
import type { CallOutcome } from '../model/contract.ts';
import { isSafe, Round } from './batch.ts';
import type { SchedulerDependencies } from './dependencies.ts';

/** A call that has its turn gives the calls that it makes a queue of their own, or they would wait for it forever. */
const innerQueue = lazy(() => new (process.getBuiltinModule('async_hooks').AsyncLocalStorage)<LimitFunction>());

/** Runs calls that no model made, through the same scheduler. Those that are not concurrency-safe take turns. */
export class DirectCalls {
  readonly #deps: SchedulerDependencies;
  readonly #note: (text: string) => void;
  /** The files that these calls have read. A client with no history needs them to edit. */
  readonly #seen = new Map<string, string>();
  readonly #queue = pLimit(1);

  constructor(deps: SchedulerDependencies, note: (text: string) => void) {
    this.#deps = { ...deps, emit() {}, lastSeen: (file) => this.#seen.get(file) };
    this.#note = note;
  }

  /** The call is not shown, unless `overrides` has an `emit`. */
  call(
    name: string,
    input: JsonObject,
    signal: AbortSignal,
    overrides: Partial<SchedulerDependencies> = {},
  ): Promise<CallOutcome> {
    const deps = { ...this.#deps, ...overrides };
    const call = { id: `direct_${randomId()}`, name, input };
    const run = async (): Promise<CallOutcome> => {
      const [outcome] = await new Round(deps, signal).settle([call], { starting() {}, ended() {} });
      if (outcome === undefined) throw new Error(`${name} gave no result.`);
      for (const [file, fingerprint] of Object.entries(outcome.seen ?? {})) this.#seen.set(file, fingerprint);
      if (outcome.context !== undefined) this.#note(outcome.context);
      return outcome;
    };
    if (isSafe(call, deps)) return run();
    const queue = innerQueue().getStore() ?? this.#queue;
    return queue(() => innerQueue().run(pLimit(1), run));
  }
}
