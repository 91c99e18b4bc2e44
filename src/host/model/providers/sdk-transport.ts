import type { Readable } from 'node:stream';
import type { ClientOptions } from '@anthropic-ai/sdk/client';
import type { HttpResponse } from '../../../lib/http/client.ts';
import { chunksOf, headerList } from '../../../lib/http/fetch.ts';

/** claw does its own retries and timeouts. The SDK's logger writes to stdout, and its other defaults read `process.env`. */
export const SDK_OPTIONS = {
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: 'off',
  openTelemetry: false,
  webhookKey: null,
} as const satisfies ClientOptions;

const MAX_ERROR_BYTES = 2 ** 20;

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

async function startOf(body: Readable): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((length += chunk.byteLength) > MAX_ERROR_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}
