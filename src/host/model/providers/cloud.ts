import type { BaseAnthropic, ClientOptions } from '@anthropic-ai/sdk/client';
import type { HttpClient } from '../../../lib/http/client.ts';
import { fetchOver } from '../../../lib/http/fetch.ts';
import type { ModelInfo } from '../../../sdk/index.ts';
import { customHeaders, type Env } from '../../routes/endpoint.ts';
import { betaHeader, type Connection } from './connection.ts';
import { SDK_OPTIONS } from './sdk-transport.ts';

type CloudOptions = Pick<ClientOptions, keyof typeof SDK_OPTIONS | 'fetch'>;

/** What each cloud's client is given, besides its address and credentials. */
export function cloudOptions(http: HttpClient): CloudOptions {
  return { ...SDK_OPTIONS, fetch: fetchOver(http) };
}

/** The cloud's SDK rewrites the path and the body, signs the request, and gives back server-sent events. */
export function cloudConnection(
  client: BaseAnthropic,
  env: Env,
  credentialsAdvice: string,
  headersFor?: (model: ModelInfo) => Record<string, string>,
): Connection {
  const custom = customHeaders(env);
  // The constructor adds the process's own custom headers to any that it is given, and they may be another session's.
  (client as unknown as { _options: ClientOptions })._options.defaultHeaders = custom;
  return {
    host: new URL(client.baseURL).host,
    credentialsAdvice,
    async post({ body: parts, betas }, model, signal) {
      const headers = { 'content-type': 'application/json', ...headersFor?.(model), ...betaHeader(betas, custom) };
      const body = Buffer.concat(parts).toString();
      const response = await client.post('/v1/messages', { body, headers, signal }).asResponse();
      return response.body ?? new Blob([]).stream();
    },
  };
}
