import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import type { HttpClient, HttpRequest } from '../../../lib/http/client.ts';
import { VERSION } from '../../../lib/installation.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { findCredentials, NO_CREDENTIALS, type Credentials } from '../auth/credentials.ts';
import { headersOf, keyAdvice, requireKey } from '../auth/provider-key.ts';
import { customHeaders, type Endpoint } from '../../routes/endpoint.ts';
import { serverRoot, type NamedProvider } from '../../routes/named-provider.ts';
import { betaHeader, type Connection } from './connection.ts';
import { lightResponse, SDK_OPTIONS } from './sdk-transport.ts';

type BuiltRequest = Awaited<ReturnType<BaseAnthropic['buildRequest']>>;
type RequestOptions = Parameters<BaseAnthropic['buildRequest']>[0];

/** claw's requests are valid in both versions, and a gateway may know only the older. */
const API_VERSION = { anthropic: '2026-10-21', gateway: '2023-06-01' };

/**
 * The SDK's client, without the two steps of it that touch the global `Headers`. That alone loads the whole of Node's
 * `fetch`, which costs a start more time and memory than all the rest of this folder.
 */
class DirectClient extends BaseAnthropic {
  readonly #http: HttpClient;

  constructor(baseURL: string, http: HttpClient) {
    super({ ...SDK_OPTIONS, baseURL, apiKey: null, authToken: null });
    this.#http = http;
    // The SDK's own check would load Node's web streams.
    Object.assign(this, { isStreamBody: () => false });
  }

  async postMessages(options: Pick<RequestOptions, 'body' | 'headers' | 'signal'>): Promise<AsyncIterable<Uint8Array>> {
    return (await this.post('/v1/messages', options).asResponse()).body!;
  }

  /** Credentials come from the session alone, and never from the SDK's profiles on disk. */
  protected override _shouldResolveDefaultCredentials(): boolean {
    return false;
  }

  override async buildRequest({ path, body, headers, signal }: RequestOptions): Promise<BuiltRequest> {
    const req = { method: 'POST', body, headers, signal } as BuiltRequest['req'];
    return { req, url: this.buildURL(path, undefined), timeout: this.timeout };
  }

  override async fetchWithTimeout(url: string, request: RequestInit | undefined): Promise<Response> {
    return lightResponse(await this.#http.request(new URL(url), request as HttpRequest));
  }
}

/** The Claude API, or any server that speaks it. */
export function connectDirectly(
  { provider, baseUrl }: Extract<Endpoint, { baseUrl: string }>,
  workspace: Workspace,
  http: HttpClient,
): Connection {
  const client = new DirectClient(baseUrl, http);
  const custom = customHeaders(workspace.env);
  let credentials: Credentials | undefined;

  return {
    host: new URL(baseUrl).host,
    get credentialsAdvice() {
      if (credentials === undefined) return NO_CREDENTIALS;
      return credentials.login ? 'Run "claw login" again.' : `Check ${credentials.source}.`;
    },
    async post({ body, betas }, _model, signal) {
      credentials = findCredentials(workspace);
      if (credentials === undefined && provider === 'anthropic') throw new Error(NO_CREDENTIALS);
      // The old token may still be good. If not, the refusal leads to another try, which reports its failure.
      if (credentials?.isExpiring) await renew().catch(() => {});
      const headers = { ...ownHeaders(credentials, provider), ...custom, ...betaHeader(betas, custom) };
      return client.postMessages({ body, headers, signal });
    },
    renewCredentials: renew,
  };

  async function renew(): Promise<boolean> {
    const login = credentials?.login;
    if (login?.type !== 'oauth') return false;
    await (await import('../auth/oauth.ts')).refreshLogin(login, workspace.stateDir, http);
    credentials = findCredentials(workspace);
    return true;
  }
}

/** A named provider that speaks the Messages API. It gets none of the `ANTHROPIC_*` credentials and headers. */
export function connectToNamed(provider: NamedProvider, workspace: Workspace, http: HttpClient): Connection {
  const client = new DirectClient(serverRoot(provider), http);
  const custom = headersOf(provider);
  return {
    host: new URL(provider.baseUrl).host,
    get credentialsAdvice() {
      return keyAdvice(provider, workspace);
    },
    async post({ body, betas }, _model, signal) {
      const own = ownHeaders({ apiKey: requireKey(provider, workspace) }, 'gateway');
      return client.postMessages({ body, headers: { ...own, ...custom, ...betaHeader(betas, custom) }, signal });
    },
  };
}

function ownHeaders(
  { apiKey, token }: Pick<Credentials, 'apiKey' | 'token'> = {},
  provider: 'anthropic' | 'gateway',
): Record<string, string> {
  // The API takes a key as the bearer, but an older gateway looks for it in `x-api-key`.
  const namesKey = apiKey !== undefined && (token !== undefined || provider === 'gateway');
  return {
    'content-type': 'application/json',
    'anthropic-version': API_VERSION[provider],
    'user-agent': `claw/${VERSION}`,
    ...((token ?? apiKey) && { authorization: `Bearer ${token ?? apiKey}` }),
    ...(namesKey && { 'x-api-key': apiKey }),
  };
}
