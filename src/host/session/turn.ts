import { messageOf } from '../../lib/errors.ts';
import type { CommandOutput, SessionEvent, TurnEnd } from '../../sdk/index.ts';
import { Account, LimitError, Meter, noTotals, type SpendingLimits, type Totals } from '../agent/meter.ts';
import { HookStopError, SchemaUnmetError, StopError } from '../agent/stop-error.ts';
import type { Conversation } from '../history/conversation.ts';
import { CredentialsError, RequestError } from '../model/contract.ts';
import type { Permissions } from '../permissions/contract.ts';
import type { Checkpoints } from '../undo/contract.ts';
import type { WatchedFiles } from '../watched-files/index.ts';
import type { EventBus } from './events.ts';

export type TurnResult = Pick<
  TurnEnd,
  | 'reason'
  | 'text'
  | 'error'
  | 'httpStatus'
  | 'isUnauthorized'
  | 'isSchemaUnmet'
  | 'isStoppedByHook'
  | 'stopReason'
  | 'structuredOutput'
>;
type FileChanges = Pick<TurnEnd, 'watchedFileChanges' | 'changedFiles'>;
export type TurnWork = (turn: Turn) => Promise<TurnResult>;

/** One prompt, slash command, shell line or wake, from its start to its `turn_end`. */
export class Turn {
  readonly meter: Meter;
  readonly #controller = new AbortController();
  readonly #startedAt = Date.now();
  #overrides: Pick<CommandOutput, 'model' | 'readOnly'> = {};
  #conversation: Conversation | undefined;

  constructor(meter: Meter) {
    this.meter = meter;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Set if this turn has a model of its own. */
  get model(): string | undefined {
    return this.#overrides.model;
  }

  get isReadOnly(): boolean {
    return this.#overrides.readOnly === true;
  }

  /** Set once the turn has a prompt for the model. */
  get conversation(): Conversation | undefined {
    return this.#conversation;
  }

  /** The replies belong with their prompt, even if a plugin opens another conversation meanwhile. */
  stayIn(conversation: Conversation): void {
    this.#conversation = conversation;
  }

  /** A slash command may choose a model, or forbid changes, for the rest of its turn. */
  override(overrides: Pick<CommandOutput, 'model' | 'readOnly'>): void {
    this.#overrides = { ...this.#overrides, ...overrides };
  }

  /** A turn that goes on with this one's prompt, under the same overrides and limits. */
  continuation(): Turn {
    const turn = new Turn(this.meter);
    turn.override(this.#overrides);
    return turn;
  }

  readonly cancel = (): void => this.#controller.abort();

  endEvent(
    result: TurnResult,
    totals: Totals = noTotals(),
    changes: FileChanges = { watchedFileChanges: [] },
  ): TurnEnd {
    return { type: 'turn_end', ...result, ...totals, durationMs: Date.now() - this.#startedAt, ...changes };
  }
}

interface TurnServices {
  limits: SpendingLimits;
  events: EventBus;
  permissions: Permissions;
  watchedFiles: WatchedFiles;
  checkpoints: Checkpoints;
}

/** Runs one turn at a time, and sees that each ends exactly once, however it ends. */
export class TurnRunner {
  /** What is spent between turns is reported at the end of the next. */
  readonly #account: Account;
  readonly #services: TurnServices;
  #current: Turn | undefined;
  #ended: Promise<void> | undefined;
  /** The model's latest turn, unless it failed or the person has interrupted since. */
  #lastDone: Turn | undefined;
  #isClosed = false;

  constructor(services: TurnServices) {
    this.#services = services;
    this.#account = new Account(services.limits);
  }

  get current(): Turn | undefined {
    return this.#current;
  }

  /** Outside a turn, each piece of work has limits of its own, but for the budget. */
  get meter(): Meter {
    return this.#current?.meter ?? new Meter(this.#account);
  }

  /** Whether the model's latest turn may go on without a new prompt. */
  get canContinue(): boolean {
    return this.#current === undefined && !this.#isClosed && this.#lastDone?.meter.isSpent === false;
  }

  async *run(work: TurnWork, signal: AbortSignal | undefined, continues = false): AsyncGenerator<SessionEvent, void> {
    const earlier = continues ? this.#lastDone : undefined;
    const turn = earlier?.continuation() ?? new Turn(new Meter(this.#account));
    if (this.#current !== undefined || this.#isClosed) {
      const error = this.#isClosed
        ? 'The session is closed.'
        : 'A turn is still running. Wait for its end, or steer it.';
      yield turn.endEvent({ reason: 'error', text: '', error });
      return;
    }
    signal?.addEventListener('abort', turn.cancel);
    if (signal?.aborted) turn.cancel();
    const stream = this.#services.events.streamTurn(turn.signal);
    const ended = (this.#ended = this.#perform(turn, work));
    try {
      yield* stream;
    } finally {
      // If the reader left early, the turn still winds up, so that the log gets each result.
      signal?.removeEventListener('abort', turn.cancel);
      turn.cancel();
      await ended;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#current?.cancel();
    await this.#ended;
  }

  async #perform(turn: Turn, work: TurnWork): Promise<void> {
    const { events, permissions, watchedFiles, checkpoints } = this.#services;
    this.#current = turn;
    const result = await work(turn).catch((error: unknown) => resultOf(error, turn));
    const changes = { watchedFileChanges: watchedFiles.takeChanges(), changedFiles: checkpoints.takeChangedFiles() };
    permissions.endTurn();
    if (turn.signal.aborted) this.#lastDone = undefined;
    else if (turn.conversation !== undefined) this.#lastDone = result.reason === 'done' ? turn : undefined;
    this.#current = undefined;
    events.emit(turn.endEvent(result, this.#account.takeTotals(), changes));
  }
}

function resultOf(error: unknown, turn: Turn): TurnResult {
  if (turn.signal.aborted) return { reason: 'interrupted', text: '' };
  const reason = error instanceof LimitError ? error.reason : 'error';
  return {
    reason,
    text: '',
    error: messageOf(error),
    ...(error instanceof RequestError && { httpStatus: error.status }),
    ...(error instanceof SchemaUnmetError && { isSchemaUnmet: true }),
    ...(error instanceof CredentialsError && { isUnauthorized: true }),
    ...(error instanceof HookStopError && { isStoppedByHook: true }),
    ...(error instanceof StopError && { stopReason: error.stopReason }),
  };
}
