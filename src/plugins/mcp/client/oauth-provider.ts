import type * as mcp from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { Host, McpServerSettings } from '../../../sdk/index.ts';
import { LoginRequired } from '../errors.ts';
import { stored, type Stored } from '../stored.ts';

const loginSchema = z.object({
  redirectUrl: z.string(),
  client: z.looseObject({ client_id: z.string() }).optional(),
  tokens: z.looseObject({ access_token: z.string(), token_type: z.string() }).optional(),
});
export type McpLogin = z.output<typeof loginSchema>;

/** A login belongs to a URL and not to a name, so a project that reuses the name is never sent its token. */
export function loginFile(host: Host, { url = '', oauth }: McpServerSettings): Stored<McpLogin> {
  return stored(host.workspace, 'logins', JSON.stringify([url, oauth?.clientId]), loginSchema);
}

export function sendsOwnCredentials({ headers = {} }: McpServerSettings): boolean {
  return Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
}

interface ProviderParts {
  redirectUrl: string;
  scope: string | undefined;
  read(): McpLogin | undefined;
  write(login: McpLogin): void;
  /** Takes the person to the page where they log in. */
  redirect(url: URL): void;
}

/** The client's view of a login, wherever that is kept. */
export function providerOf({ redirectUrl, scope, read, write, redirect }: ProviderParts): mcp.OAuthClientProvider {
  const change = (part: Partial<McpLogin>): void => write({ redirectUrl, ...read(), ...part });
  let verifier = '';
  let discovery: mcp.OAuthDiscoveryState | undefined;
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: 'claw',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
      scope,
    },
    clientInformation: () => read()?.client,
    saveClientInformation: (client) => change({ client }),
    tokens: () => read()?.tokens,
    saveTokens: (tokens) => change({ tokens }),
    redirectToAuthorization: redirect,
    codeVerifier: () => verifier,
    saveCodeVerifier: (value) => void (verifier = value),
    discoveryState: () => discovery,
    saveDiscoveryState: (state) => void (discovery = state),
  };
}

/**
 * The login that `claw mcp login` saved, which renews itself but never opens a browser.
 * The file is read each time, since another claw may have renewed it.
 */
export function savedLogin(
  host: Host,
  { name, settings }: { name: string; settings: McpServerSettings },
): mcp.OAuthClientProvider | undefined {
  const file = loginFile(host, settings);
  const login = sendsOwnCredentials(settings) ? undefined : file.read();
  if (login === undefined) return undefined;
  const giveUp = (): never => {
    throw new LoginRequired(name);
  };
  return {
    ...providerOf({ ...file, redirectUrl: login.redirectUrl, scope: settings.oauth?.scopes, redirect: giveUp }),
    // The client asks for this when a renewal is refused. The file stays: another claw may just have renewed it.
    invalidateCredentials: giveUp,
  };
}
