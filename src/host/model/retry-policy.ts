import type { ModelInfo } from '../../sdk/index.ts';
import type { Failure } from './failures.ts';

/** About five minutes of waiting. */
const PATIENT_RETRIES = 16;
/** About half a minute, for failures that may come every time, and that may each be paid for. */
const SOME_RETRIES = 6;
/** A server that asks for a longer wait is out of quota, and the person should hear so now. */
const MAX_RETRY_AFTER_MS = 300_000;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;
/** For an address that has never answered, for a silent server, and for a failing model that has a fallback. */
const FEW_RETRIES = 2;

export interface RetryState {
  /** The kinds of this request's failures on this model, the latest included. */
  failures: Failure['kind'][];
  maxRetries: number | undefined;
  hasFallback: boolean;
  /** Whether the server has ever answered, so that its address is right. */
  hasAnswered: boolean;
}

/** Another model helps with a model's trouble, and only another server with the way there. */
export function canTakeOver(fallback: ModelInfo, model: ModelInfo, { kind }: Failure): boolean {
  if (['busy', 'error', 'model'].includes(kind)) return fallback.id !== model.id;
  return ['network', 'unreachable', 'stalled'].includes(kind) && fallback.baseUrl !== model.baseUrl;
}

/** How many more attempts a failure deserves. Those of other kinds count only towards the total. */
export function retriesLeft({ kind }: Failure, state: RetryState): number {
  const { failures, maxRetries = PATIENT_RETRIES } = state;
  const alike = failures.filter((other) => other === kind).length;
  return Math.max(0, 1 + Math.min(maxRetries - failures.length, limitFor(kind, state) - alike));
}

function limitFor(kind: Failure['kind'], { maxRetries, hasFallback, hasAnswered }: RetryState): number {
  const some = maxRetries ?? SOME_RETRIES;
  const unreachable = hasAnswered ? Infinity : FEW_RETRIES;
  const limits = {
    busy: Infinity,
    error: some,
    network: some,
    unreachable,
    stalled: FEW_RETRIES,
    model: 0,
    credentials: 0,
    fatal: 0,
  };
  return Math.min(limits[kind], hasFallback ? FEW_RETRIES : Infinity);
}

/** How long to wait before asking the same model again, or undefined when it is time to stop. */
export function retryDelayMs(failure: Failure, state: RetryState): number | undefined {
  const { retryAfterMs } = failure;
  if (retriesLeft(failure, state) === 0) return undefined;
  if (retryAfterMs !== undefined) return retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : Math.ceil(retryAfterMs);
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (state.failures.length - 1), MAX_DELAY_MS);
  return Math.round(backoff * (1 - Math.random() / 4));
}

/** Text of several lines is left alone, since it may end with a command. */
export function sentence(text: string): string {
  return /[.!?]$|\n/.test(text) ? text : `${text}.`;
}

export function finalMessage({ cause, nextStep, retryAfterMs = 0 }: Failure, failures: number): string {
  return [
    sentence(cause),
    failures > 1 && `Gave up after ${failures} attempts.`,
    retryAfterMs > MAX_RETRY_AFTER_MS && `The server asks for a wait of ${Math.ceil(retryAfterMs / 60_000)} minutes.`,
    nextStep,
  ]
    .filter(Boolean)
    .join(' ');
}
