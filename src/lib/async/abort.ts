/** Settles as `work` does, or rejects with the signal's reason first. It does not stop the work. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Waits for work that cannot reject, but no longer than the time and the signal allow. */
export function within<T>(work: Promise<T>, ms: number, signal: AbortSignal): Promise<T | 'timeout' | 'cancelled'> {
  return new Promise((resolve) => {
    const settle = (outcome: T | 'timeout' | 'cancelled'): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      resolve(outcome);
    };
    const cancel = (): void => settle('cancelled');
    const timer = setTimeout(() => settle('timeout'), ms);
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    void work.then(settle);
  });
}
