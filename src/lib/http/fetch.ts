import type { Readable } from 'node:stream';
import type { HttpClient, HttpResponse } from './client.ts';

/** A `fetch` over claw's transport, for the libraries that need a real `Response`. It follows no redirect. */
export function fetchOver(http: HttpClient): (url: string | URL | Request, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const request = new Request(url, { ...init, signal: null });
    const response = await http.request(new URL(request.url), {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? [await request.bytes()] : [],
      signal: init?.signal ?? undefined,
    });
    const isEmpty = [204, 205, 304].includes(response.status);
    if (isEmpty) response.body.resume();
    const body = isEmpty ? null : streamOf(chunksOf(response.body));
    return new Response(body, { status: response.status, headers: headerList(response) });
  };
}

/** Node's `Response` takes any async iterable as its body. */
export function streamOf(chunks: AsyncIterable<Uint8Array>): ReadableStream {
  return chunks as unknown as ReadableStream;
}

export function headerList({ headers }: HttpResponse): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, String(value)]);
}

/** A reader that stops at the last event leaves the body to drain, so that its socket can be used again. */
export async function* chunksOf(body: Readable): AsyncGenerator<Uint8Array, void> {
  try {
    yield* body.iterator({ destroyOnReturn: false }) as AsyncIterable<Uint8Array>;
  } finally {
    body.on('error', () => {}).resume();
  }
}
