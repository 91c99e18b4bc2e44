import type { StopReason } from '../../sdk/index.ts';

/** The turn fails because of how a reply stopped. */
export class StopError extends Error {
  readonly stopReason: StopReason;

  constructor(message: string, stopReason: StopReason) {
    super(message);
    this.stopReason = stopReason;
  }
}

/** A hook has ended the turn, or turned its prompt down. */
export class HookStopError extends Error {}

/** The model has used up its tries at an answer that matches the schema. */
export class SchemaUnmetError extends Error {}
