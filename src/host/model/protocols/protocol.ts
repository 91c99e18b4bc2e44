import type { ModelInfo } from '../../../sdk/index.ts';
import type { Charge, ModelEvent, ModelRequest } from '../contract.ts';

export interface Exchange {
  request: ModelRequest;
  model: ModelInfo;
  signal: AbortSignal;
  /** Must be told of each piece of the reply's body as it comes. It throws if the body grows too long. */
  onChunk(chunk: Uint8Array): void;
}

/** One provider over one wire protocol. It is all that the retry logic knows of either. */
export interface Protocol {
  /** For messages to the person. */
  readonly host: string;
  /** What to do when the credentials are refused. */
  readonly credentialsAdvice: string;
  /**
   * Sends a request once, and ends with its reply. Otherwise it reports what was spent, and throws a `ServerError`, a
   * `BrokenStreamError` or the system's error for the connection.
   */
  send(exchange: Exchange): AsyncGenerator<ModelEvent, void>;
  /** Renews a request's cache entry without a reply, where the protocol can. */
  refreshCache?(request: ModelRequest, model: ModelInfo, signal: AbortSignal): Promise<Charge>;
  /** Replaces credentials that were refused. It resolves to whether there are new ones to try. */
  renewCredentials?(): Promise<boolean>;
}

/** A stream that ended early or made no sense. */
export class BrokenStreamError extends Error {}
