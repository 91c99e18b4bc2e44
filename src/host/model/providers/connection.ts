import type { ModelInfo } from '../../../sdk/index.ts';

export interface WireRequest {
  body: readonly Buffer[];
  betas: readonly string[];
}

/** The header that names a request's beta features, along with any that the person's own headers name. */
export function betaHeader(betas: readonly string[], custom: Record<string, string>): Record<string, string> {
  if (betas.length === 0) return {};
  const own = custom['anthropic-beta']?.split(/\s*,\s*/).filter(Boolean) ?? [];
  return { 'anthropic-beta': [...new Set([...own, ...betas])].join(',') };
}

/** One provider's way to send a Messages request. */
export interface Connection {
  /** For messages to the person. */
  host: string;
  /** What to do when the credentials are refused. */
  credentialsAdvice: string;
  /**
   * Resolves to server-sent events. Leaving their loop early keeps the socket for the next request, unless the signal
   * is aborted. It does not retry, and throws the SDK's errors.
   */
  post(request: WireRequest, model: ModelInfo, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  /** Replaces credentials that were refused. It resolves to whether there are new ones to try. */
  renewCredentials?(): Promise<boolean>;
}
