import type { Failure } from './failures.ts';

export const DEFAULT_MAX_RETRIES = 6;
/** A server that asks for a longer wait is out of quota, and the person should hear so now. */
const MAX_RETRY_AFTER_MS = 60_000;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 30_000;
/** For an address where nothing listens, for a silent server, and for a busy model that has a fallback. */
const FEW_RETRIES = 2;

export interface RetryState {
  /** How many attempts on this model have failed. */
  failures: number;
  maxRetries: number;
  hasFallback: boolean;
}

export function allowedRetries({ kind }: Failure, { maxRetries, hasFallback }: RetryState): number {
  const isUnlikelyToRecover = kind === 'unreachable' || kind === 'stalled' || (kind === 'busy' && hasFallback);
  if (isUnlikelyToRecover) return Math.min(maxRetries, FEW_RETRIES);
  return kind === 'busy' || kind === 'network' ? maxRetries : 0;
}

/** How long to wait before asking the same model again, or undefined when it is time to stop. */
export function retryDelayMs(failure: Failure, state: RetryState): number | undefined {
  const { retryAfterMs } = failure;
  if (state.failures > allowedRetries(failure, state)) return undefined;
  if (retryAfterMs !== undefined) return retryAfterMs > MAX_RETRY_AFTER_MS ? undefined : Math.ceil(retryAfterMs);
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (state.failures - 1), MAX_DELAY_MS);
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
