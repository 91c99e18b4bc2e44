import type { StopReason } from '../../sdk/index.ts';

/** The turn fails because of how a reply stopped. */
export class StopError extends Error {
  readonly stopReason: StopReason;

  constructor(message: string, stopReason: StopReason) {
    super(message);
    this.stopReason = stopReason;
  }
}
