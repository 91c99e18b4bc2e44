import { codeOf } from '../../lib/errors.ts';

export const EXIT_CODES = { done: 0, error: 1, usage: 2, max_turns: 3, max_budget: 4, interrupted: 130 } as const;

/** Whether a write failed because the pipe, socket or terminal has closed, which needs no telling. */
export function isReaderGone(error: unknown): boolean {
  return ['EPIPE', 'ECONNRESET', 'EIO'].includes(codeOf(error) ?? '');
}

/**
 * Aborts when the process is asked to end, with the signal's name as the reason.
 * It keeps listening, because one Ctrl-C arrives twice when the launcher forwards signals.
 */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort(name));
  return stop.signal;
}
