import * as oauth from 'oauth4webapi';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import type { HttpClient } from '../../../lib/http/client.ts';
import { fetchOver } from '../../../lib/http/fetch.ts';
import type { OAuthSettings } from '../../../sdk/settings/model.ts';
import { changeLogin } from './login-store.ts';
import { readLogin, type OAuthLogin } from './stored-login.ts';

const TOKEN_TIMEOUT_MS = 30_000;
const REFRESH_MARGIN_MS = 60_000;

type TokenServer = Pick<OAuthLogin, 'tokenUrl' | 'clientId'>;

export interface Authorization {
  /** The page where the person signs in. */
  url: string;
  state: string;
  /** Trades the parameters of the redirect for tokens. */
  complete(parameters: URLSearchParams): Promise<OAuthLogin>;
}

/** Starts the authorization code flow, with PKCE. */
export async function authorize(
  settings: OAuthSettings,
  redirectUri: string,
  http: HttpClient,
): Promise<Authorization> {
  const { server, client, options } = protocolParts(settings, http);
  const verifier = oauth.generateRandomCodeVerifier();
  const state = oauth.generateRandomState();
  const url = new URL(settings.authorizeUrl);
  const query = {
    response_type: 'code',
    client_id: settings.clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    ...(settings.scopes?.length && { scope: settings.scopes.join(' ') }),
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);

  async function complete(parameters: URLSearchParams): Promise<OAuthLogin> {
    // The issuer tells several providers apart, and the settings name only one.
    parameters.delete('iss');
    try {
      const code = oauth.validateAuthResponse(server, client, parameters, state);
      const grant = [server, client, oauth.None(), code, redirectUri, verifier, options] as const;
      const response = await withoutIdToken(await oauth.authorizationCodeGrantRequest(...grant));
      return loginFrom(await oauth.processAuthorizationCodeResponse(server, client, response), settings);
    } catch (error) {
      throw new Error(`The sign-in failed: ${explain(error)}. Run "claw login" again.`);
    }
  }

  return { url: url.href, state, complete };
}

/** Replaces a stored login's access token, unless another claw has done so meanwhile. */
export function refreshLogin(stale: OAuthLogin, stateDir: string, http: HttpClient): Promise<void> {
  return changeLogin(stateDir, async () => {
    const login = readLogin(stateDir);
    if (login?.type !== 'oauth' || login.accessToken !== stale.accessToken) return login;
    const { refreshToken } = login;
    if (refreshToken === undefined) throw new Error('The login has expired. Run "claw login" again.');
    try {
      const { server, client, options } = protocolParts(login, http);
      const response = await oauth.refreshTokenGrantRequest(server, client, oauth.None(), refreshToken, options);
      const tokens = await oauth.processRefreshTokenResponse(server, client, await withoutIdToken(response));
      return loginFrom({ refresh_token: refreshToken, ...tokens }, login);
    } catch (error) {
      throw new Error(`The login could not be refreshed: ${explain(error)}. Try again, or run "claw login".`);
    }
  });
}

function protocolParts(
  { tokenUrl, clientId }: TokenServer,
  http: HttpClient,
): { server: oauth.AuthorizationServer; client: oauth.Client; options: oauth.TokenEndpointRequestOptions } {
  const { origin, hostname, protocol } = new URL(tokenUrl);
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  if (protocol !== 'https:' && !isLoopback) throw new Error('oauth.tokenUrl must use https, or be on this machine.');
  return {
    server: { issuer: origin, token_endpoint: tokenUrl },
    client: { client_id: clientId },
    options: {
      [oauth.customFetch]: fetchOver(http),
      [oauth.allowInsecureRequests]: isLoopback,
      signal: () => AbortSignal.timeout(TOKEN_TIMEOUT_MS),
    },
  };
}

/** claw has no use for the person's identity, and checking an ID token would need the issuer's name. */
async function withoutIdToken(response: Response): Promise<Response> {
  if (!response.ok) return response;
  const body = z.looseObject({}).safeParse(await response.json().catch(() => undefined)).data;
  return Response.json({ ...body, id_token: undefined });
}

function loginFrom(tokens: oauth.TokenEndpointResponse, { tokenUrl, clientId }: TokenServer): OAuthLogin {
  const lifeMs = tokens.expires_in === undefined ? undefined : tokens.expires_in * 1000;
  return {
    type: 'oauth',
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token,
    refreshAt: lifeMs === undefined ? undefined : Date.now() + lifeMs - Math.min(REFRESH_MARGIN_MS, lifeMs / 2),
    tokenUrl,
    clientId,
  };
}

/** The library's errors carry the response, tokens and all, so only their words are passed on. */
function explain(error: unknown): string {
  const isServers = error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError;
  return isServers ? [error.error, error.error_description].filter(Boolean).join(', ') : messageOf(error);
}
