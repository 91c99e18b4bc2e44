import type { BaseAnthropic, ClientOptions } from '@anthropic-ai/sdk/client';
import { fetchOver } from '../../../sdk/http-fetch.ts';
import type { HttpClient } from '../../../sdk/http.ts';
import type { ModelInfo } from '../../../sdk/index.ts';
import { customHeaders, type Env } from '../endpoint.ts';
import type { Connection } from './connection.ts';
import { SDK_OPTIONS } from './sdk-transport.ts';

type CloudOptions = Pick<ClientOptions, keyof typeof SDK_OPTIONS | 'fetch' | 'defaultHeaders'>;

/** What each cloud's client is given, besides its address and credentials. */
export function cloudOptions(env: Env, http: HttpClient): CloudOptions {
  return { ...SDK_OPTIONS, fetch: fetchOver(http), defaultHeaders: customHeaders(env) };
}

/** The cloud's SDK rewrites the path and the body, signs the request, and gives back server-sent events. */
export function cloudConnection(
  client: Pick<BaseAnthropic, 'baseURL' | 'post'>,
  credentialsAdvice: string,
  headersFor?: (model: ModelInfo) => Record<string, string>,
): Connection {
  return {
    host: new URL(client.baseURL).host,
    credentialsAdvice,
    async post(parts, model, signal) {
      const headers = { 'content-type': 'application/json', ...headersFor?.(model) };
      const body = Buffer.concat(parts).toString();
      const sent = client.post('/v1/messages', { body, headers, signal }).asResponse();
      const response = await unlessAborted(sent, signal);
      return {
        contentType: response.headers.get('content-type') ?? '',
        chunks: response.body ?? new Blob([]).stream(),
      };
    },
  };
}

/** The SDKs do not heed the signal while they look for credentials. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    work.then(resolve, reject);
  });
}
