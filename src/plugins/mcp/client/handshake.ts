import * as mcp from '@modelcontextprotocol/client';
import { unlessAborted } from '../../../lib/async/abort.ts';
import { messageOf, type Host, type McpServerSettings } from '../../../sdk/index.ts';
import type { ServerCatalog } from '../catalog.ts';
import { LoginRequired } from '../errors.ts';
import { fetchCatalog } from './fetch-catalog.ts';
import { httpLink, stdioLink, type Link } from './link.ts';
import { savedLogin, sendsOwnCredentials } from './oauth-provider.ts';
import { offerRoots } from './roots.ts';

const STARTUP_TIMEOUT_MS = 30_000;
const NO_SUCH_POST = [400, 404, 405];

export interface ServerEndpoint {
  name: string;
  settings: McpServerSettings;
}

export interface HandshakeResult {
  client: mcp.Client;
  link: Link;
  catalog: ServerCatalog;
}

export function newClient(host: Host, options: mcp.ClientOptions = {}): mcp.Client {
  // The default logger writes to stdout.
  return new mcp.Client({ name: 'claw', version: host.version }, { logger: {}, ...options });
}

/** A limit in milliseconds from one of Claude Code's variables. */
export function limitIn(host: Host, variable: string): number | undefined {
  const limit = Number(host.workspace.env[variable]);
  return limit >= 1 ? Math.min(limit, 2 ** 31 - 1) : undefined;
}

export function startupTimeout(host: Host, settings: McpServerSettings): number {
  return settings.startupTimeout ?? limitIn(host, 'MCP_TIMEOUT') ?? STARTUP_TIMEOUT_MS;
}

/** Reaches a server and learns what it offers, all within one deadline. On failure nothing is left running. */
export async function handshake(
  host: Host,
  endpoint: ServerEndpoint,
  cancelled: AbortSignal,
  onListChanged: () => void,
): Promise<HandshakeResult> {
  const { settings } = endpoint;
  const timeout = startupTimeout(host, settings);
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(timeout)]);
  const changes = { autoRefresh: false, debounceMs: 0, onChanged: onListChanged };

  async function attempt(mode: mcp.VersionNegotiationMode, type = settings.type): Promise<HandshakeResult> {
    signal.throwIfAborted();
    const link = await (settings.command === undefined
      ? httpLink(host, { ...settings, type }, savedLogin(host, endpoint))
      : stdioLink(host, settings.command, settings));
    const client = newClient(host, { versionNegotiation: { mode }, listChanged: { tools: changes, prompts: changes } });
    const rootsTaken = offerRoots(client, host, settings);
    try {
      await unlessAborted(client.connect(link.transport, { timeout }), signal);
      const catalog = await unlessAborted(fetchCatalog(client, { timeout }), signal);
      await unlessAborted(rootsTaken(), signal);
      return { client, link, catalog };
    } catch (error) {
      const failure = signal.aborted ? `it did not answer within ${timeout / 1000} s` : link.failure();
      await link.close();
      if (error instanceof mcp.UnsupportedProtocolVersionError) throw error;
      throw failure === undefined ? explain(error, endpoint) : new Error(failure);
    }
  }

  // Some older servers exit at a question about versions, so it is put only to one that refuses the old handshake.
  return attempt('legacy').catch((error: unknown) => {
    if (isVersionRefusal(error)) return attempt('auto');
    // A URL does not say which transport it takes, and the protocol has a client try the older one next.
    const mayBeSse =
      settings.type !== 'sse' && error instanceof Error && NO_SUCH_POST.includes(statusOf(error.cause) ?? 0);
    if (!mayBeSse) throw error;
    return attempt('legacy', 'sse').catch((second: unknown) =>
      Promise.reject(second instanceof LoginRequired ? second : error),
    );
  });
}

function isVersionRefusal(error: unknown): boolean {
  return error instanceof mcp.UnsupportedProtocolVersionError || messageOf(error).includes('-32022');
}

export function statusOf(error: unknown): number | undefined {
  if (error instanceof mcp.UnauthorizedError) return 401;
  if (error instanceof mcp.SseError) return error.code;
  return error instanceof mcp.SdkHttpError ? error.status : undefined;
}

/** An error in a few words that follow "the server". */
export function explain(error: unknown, { name, settings }: ServerEndpoint): Error {
  if (error instanceof LoginRequired) return error;
  const status = statusOf(error);
  if (status === 401 && sendsOwnCredentials(settings))
    return new Error('it refused the Authorization header (HTTP 401)');
  if (status === 401 || error instanceof mcp.InsufficientScopeError) return new LoginRequired(name);
  // A failure to reach each of a host's addresses has no message of its own.
  const cause = error instanceof AggregateError ? (error.errors as unknown[])[0] : error;
  return new Error(`${status === undefined ? '' : `HTTP ${status}: `}${messageOf(cause).slice(0, 500)}`, {
    cause: error,
  });
}
