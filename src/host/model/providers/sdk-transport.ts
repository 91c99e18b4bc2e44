import type { ClientOptions } from '@anthropic-ai/sdk/client';
import { startOf, type HttpResponse } from '../../../lib/http/client.ts';
import { chunksOf, headerList } from '../../../lib/http/fetch.ts';

/** claw does its own retries and timeouts. The SDK's logger writes to stdout, and its other defaults read `process.env`. */
export const SDK_OPTIONS = {
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: 'off',
  openTelemetry: false,
  webhookKey: null,
} as const satisfies ClientOptions;

/** The part of a `Response` that the SDK's client reads, made without loading Node's `fetch`. */
export function lightResponse(response: HttpResponse): Response {
  const headers = new Map(headerList(response));
  return {
    ok: response.status >= 200 && response.status < 300,
    status: response.status,
    headers,
    body: chunksOf(response.body),
    text: () => startOf(response.body),
  } as unknown as Response;
}
