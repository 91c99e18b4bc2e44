import { CrashError } from '../pool/crash-error.ts';

export const IMPORT_SECONDS = 10;

/** A plugin's own code kept its import from ending in time. */
export class StalledImportError extends CrashError {
  /** Of the files that it had loaded, by path. */
  readonly digests: Record<string, string>;

  constructor(message: string, digests: Record<string, string>) {
    super(message);
    this.digests = digests;
  }
}

/** The import stalled before and no file has changed since, so no start waits for it again. */
export class KnownStallError extends Error {
  /** Imports it once more. The next look at the plugin finds the outcome. */
  readonly retry: () => Promise<unknown>;

  constructor(retry: () => Promise<unknown>) {
    super(`its last import took over ${IMPORT_SECONDS} s. Each session tries it again in the background.`);
    this.retry = retry;
  }
}
