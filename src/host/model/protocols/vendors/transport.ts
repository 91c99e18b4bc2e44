import { startOf, type HttpClient } from '../../../../lib/http/client.ts';
import { chunksOf, headerList, streamOf } from '../../../../lib/http/fetch.ts';
import { VERSION } from '../../../../lib/installation.ts';
import { isObject, parseObject } from '../../../../lib/json.ts';
import { ServerError } from '../../server-error.ts';
import type { Exchange } from '../protocol.ts';

/** These keep a conversation with its cache. The library's other headers may come from `process.env`, and are left out. */
const PASSED_HEADERS = /^(content-type|accept|(x-)?session[-_](id|affinity)|x-affinity|x-client-request-id)$/;

/** The `fetch` for one request. It keeps the error of a failure, of which the library would leave only a sentence. */
export class Transport {
  error: unknown;
  /** The body's last two chunks. */
  #tail: Uint8Array[] = [];
  readonly #http: HttpClient;
  readonly #headers: Record<string, string>;
  readonly #exchange: Exchange;

  constructor(http: HttpClient, headers: Record<string, string>, exchange: Exchange) {
    this.#http = http;
    this.#headers = headers;
    this.#exchange = exchange;
  }

  readonly fetch = async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const passed = [...new Headers(init.headers)].filter(([name]) => PASSED_HEADERS.test(name));
    try {
      const response = await this.#http.request(new URL(url instanceof Request ? url.url : url), {
        method: 'POST',
        headers: { ...Object.fromEntries(passed), 'user-agent': `claw/${VERSION}`, ...this.#headers },
        body: [Buffer.from(init.body as string)],
        signal: this.#exchange.signal,
      });
      const headers = new Headers(headerList(response));
      if (response.status !== 200) throw new ServerError(response.status, await startOf(response.body), headers);
      return new Response(streamOf(this.#observed(chunksOf(response.body))), { headers });
    } catch (error) {
      throw (this.error = error);
    }
  };

  /** The error that the body ended with, as its last event or, from Google, as bare JSON after the events. */
  closingError(): ServerError | undefined {
    const events = Buffer.concat(this.#tail)
      .toString()
      .split(/\r?\n\r?\n/);
    const bodies = events.map((event) => event.replace(/^(event:.*\r?\n)?data:/, ''));
    const error = bodies
      .map(parseObject)
      .map((body) => (isObject(body?.response) ? body.response : body)?.error)
      .findLast(Boolean);
    return error ? new ServerError(undefined, JSON.stringify({ error })) : undefined;
  }

  async *#observed(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void> {
    try {
      for await (const chunk of chunks) {
        this.#exchange.onChunk(chunk);
        this.#tail = [...this.#tail.slice(-1), chunk];
        yield chunk;
      }
    } catch (error) {
      throw (this.error = error);
    }
  }
}
