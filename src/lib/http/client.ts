import type * as Http from 'node:http';
import type { LookupFunction } from 'node:net';
import type { Duplex, Readable } from 'node:stream';
import { unlessAborted } from '../async/abort.ts';
import { codeOf } from '../errors.ts';

type Env = Readonly<Record<string, string | undefined>>;

/** As in browsers. Some sites' cookies and security policies pass Node's own 16 KB. */
const MAX_HEADER_BYTES = 256 * 1024;

export interface HttpRequest {
  method?: string;
  headers?: Record<string, string>;
  /** Sent one after the other, and never joined in memory. */
  body?: readonly Uint8Array[];
  signal?: AbortSignal;
  /** Resolves the host's name in place of the system. */
  lookup?: LookupFunction;
}

export interface HttpResponse {
  status: number;
  headers: Http.IncomingHttpHeaders;
  /** Already decompressed. */
  body: Readable;
}

/** Keep-alive HTTP that follows no redirect. It starts faster than `fetch`, and in far less memory. */
export interface HttpClient {
  request(url: URL, request: HttpRequest): Promise<HttpResponse>;
  close(): void;
}

/** Proxies and extra certificates come from `env`. Without `resends`, no request is ever sent twice. */
export function createHttpClient(env: Env, { resends = true }: { resends?: boolean } = {}): HttpClient {
  const agents = new Map<string, Http.Agent>();
  /** Kept here because an agent neither lists nor aborts a socket that is still waiting for a proxy's tunnel. */
  const sockets = new Set<Duplex>();

  let isClosed = false;

  function createAgent(Agent: typeof Http.Agent, url: URL): Http.Agent {
    const agent = new Agent(agentOptions(url, env));
    agent.createConnection = (...args) => {
      const socket = Agent.prototype.createConnection.apply(agent, args);
      // On Node 22, an abort that comes as a socket goes back to the agent finds no listener, and would end claw.
      socket?.on('error', () => {});
      if (socket) sockets.add(socket.once('close', () => sockets.delete(socket)));
      return socket;
    };
    agents.set(url.protocol, agent);
    return agent;
  }

  async function request(url: URL, options: HttpRequest): Promise<HttpResponse> {
    const { method, body = [], signal, lookup } = options;
    const http = url.protocol === 'https:' ? process.getBuiltinModule('https') : process.getBuiltinModule('http');
    const agent = agents.get(url.protocol) ?? createAgent(http.Agent, url);
    const length = body.reduce((sum, part) => sum + part.byteLength, 0);
    const headers = {
      'accept-encoding': 'gzip, deflate, br',
      ...options.headers,
      ...(length > 0 && { 'content-length': length }),
    };
    const outgoing = http.request(url, { method, headers, agent, signal, lookup, maxHeaderSize: MAX_HEADER_BYTES });
    try {
      const answered = new Promise<Http.IncomingMessage>((resolve, reject) => {
        outgoing.on('response', resolve).on('error', reject);
        for (const part of body) outgoing.write(part);
        outgoing.end();
      });
      const incoming = await unlessAborted(answered, signal);
      return { status: incoming.statusCode ?? 0, headers: incoming.headers, body: decompressed(incoming) };
    } catch (error) {
      // A server may close an idle connection just as it is taken again.
      if (resends && outgoing.reusedSocket && codeOf(error) === 'ECONNRESET' && !isClosed) return request(url, options);
      throw error;
    }
  }

  function close(): void {
    isClosed = true;
    for (const socket of sockets) socket.destroy();
  }

  return { request, close };
}

/** A body as text. It stops reading once it is past `maxBytes`. */
export async function startOf(body: Readable, maxBytes: number = 2 ** 20): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((length += chunk.byteLength) > maxBytes) break;
  }
  return Buffer.concat(chunks).toString();
}

/** The proxy that `env` names for a URL's scheme, before `NO_PROXY` is applied. */
function proxyFor({ protocol }: URL, env: Env): string | undefined {
  const name = `${protocol.slice(0, -1)}_proxy`;
  const value = (env[name] || env[name.toUpperCase()])?.trim();
  if (!value) return undefined;
  const proxy = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/.test(URL.parse(proxy)?.protocol ?? '')) return proxy;
  throw new Error(`${name.toUpperCase()} must name an http:// or https:// proxy. Correct it, or unset it.`);
}

function agentOptions(url: URL, env: Env): Http.AgentOptions & { ca?: string[] } {
  const proxy = proxyFor(url, env);
  // These versions of Node would ignore the proxy, and connect directly.
  if (proxy !== undefined && /^(22\.(18|19|20)|23\.\d+|24\.[0-4])\./.test(process.versions.node)) {
    throw new Error(`Node ${process.versions.node} cannot use a proxy. Install Node 22.21, 24.5 or later.`);
  }
  const certificates = url.protocol === 'https:' ? env.NODE_EXTRA_CA_CERTS : undefined;
  return {
    keepAlive: true,
    ...(proxy && { proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: env.no_proxy || env.NO_PROXY } }),
    ...(certificates && { ca: trustedCertificates(certificates) }),
  };
}

function trustedCertificates(extraFile: string): string[] {
  const fs = process.getBuiltinModule('fs');
  // Like Node, which has already warned of it, go on without a file that is missing.
  const extra = fs.existsSync(extraFile) ? [fs.readFileSync(extraFile, 'utf8')] : [];
  return [...process.getBuiltinModule('tls').getCACertificates(), ...extra];
}

function decompressed(incoming: Http.IncomingMessage): Readable {
  const encoding = incoming.headers['content-encoding']?.toLowerCase() ?? '';
  if (!['gzip', 'x-gzip', 'deflate', 'br'].includes(encoding)) return incoming;
  const zlib = process.getBuiltinModule('zlib');
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  // An error reaches whoever reads the decoder.
  return process.getBuiltinModule('stream').pipeline(incoming, decoder, () => {});
}
