import type { LookupFunction } from 'node:net';
import { createHttpClient, type HttpClient } from '../../../lib/http/client.ts';
import { codeOf, messageOf, type ToolContext, type Workspace } from '../../../sdk/index.ts';
import { resolveHost } from './addresses.ts';

export const MAX_BYTES: number = 10 * 2 ** 20;
const REQUEST_TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'user-agent': 'Mozilla/5.0 (compatible; claw)',
};

export interface Download {
  /** After any redirects. */
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
  /** The body went on past `MAX_BYTES`. */
  isCut: boolean;
}

type Caller = Pick<ToolContext, 'authorize' | 'signal'>;

/** The host has approved the first domain. Any other, and any private address, needs an approval of its own. */
export async function download(address: string, caller: Caller, env: Workspace['env']): Promise<Download> {
  const http = createHttpClient(env);
  try {
    let url = webUrl(address);
    let previous: URL | undefined;
    const privateHosts = new Set<string>();
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { privateAddress, lookup } = await resolveHost(url);
      if (privateAddress !== undefined && !privateHosts.has(url.host)) {
        await approve(url, previous, caller, `${url.host} is a private address (${privateAddress})`);
        privateHosts.add(url.host);
      } else if (previous !== undefined && previous.host !== url.host) {
        await approve(url, previous, caller);
      }
      const answer = await get(http, url, lookup, caller.signal);
      if (typeof answer !== 'string') return answer;
      [previous, url] = [url, webUrl(answer, url)];
    }
    throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times.`);
  } finally {
    http.close();
  }
}

function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url !== null && /^https?:$/.test(url.protocol)) return url;
  const subject = base === undefined ? address : `${base.href} redirects to ${address}, which`;
  throw new Error(`${subject} is not a URL that starts with http:// or https://.`);
}

async function approve(url: URL, previous: URL | undefined, caller: Caller, mustAsk?: string): Promise<void> {
  if (await caller.authorize({ url: url.href }, mustAsk)) return;
  const redirect = previous === undefined ? '' : `${previous.href} redirects to ${url.href}. `;
  throw new Error(`${redirect}${mustAsk ?? `${url.host} is another host`}, and fetching from it was not approved.`);
}

/** Gives the body, or the place that it redirects to. */
async function get(
  http: HttpClient,
  url: URL,
  lookup: LookupFunction,
  cancel: AbortSignal,
): Promise<Download | string> {
  const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  try {
    const signal = AbortSignal.any([cancel, timeout]);
    const { status, headers, body } = await http.request(url, { headers: HEADERS, lookup, signal });
    if (REDIRECTS.has(status) && headers.location !== undefined) {
      body.destroy();
      // Node reads a header's bytes as Latin-1, and browsers read this one as UTF-8.
      return Buffer.from(headers.location, 'latin1').toString();
    }
    const chunks: Buffer[] = [];
    let length = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((length += chunk.length) > MAX_BYTES) break;
    }
    const bytes = Buffer.concat(chunks, Math.min(length, MAX_BYTES));
    return { url, status, contentType: headers['content-type'] ?? '', bytes, isCut: length > MAX_BYTES };
  } catch (error) {
    cancel.throwIfAborted();
    const cause = timeout.aborted
      ? `it took more than ${REQUEST_TIMEOUT_MS / 1000} s`
      : messageOf(error) || codeOf(error);
    throw new Error(`${url.href} could not be fetched: ${cause}.`, { cause: error });
  }
}
