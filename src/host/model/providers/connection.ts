import type { ModelInfo } from '../../../sdk/index.ts';

export interface EventStream {
  contentType: string;
  /** Server-sent events. Leaving the loop early keeps the socket for the next request, unless the signal is aborted. */
  chunks: AsyncIterable<Uint8Array>;
}

/** One provider's way to send a Messages request. */
export interface Connection {
  /** For messages to the person. */
  host: string;
  /** What to do when the credentials are refused. */
  credentialsAdvice: string;
  /** It does not retry, and throws the SDK's errors. */
  post(body: readonly Buffer[], model: ModelInfo, signal: AbortSignal): Promise<EventStream>;
  /** Replaces credentials that were refused. It resolves to whether there are new ones to try. */
  renewCredentials?(): Promise<boolean>;
}
