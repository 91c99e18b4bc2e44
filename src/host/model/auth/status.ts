import type { ModelInfo, Settings, Workspace } from '../../../sdk/index.ts';
import { chooseEndpoint } from '../endpoint.ts';
import { findCredentials } from './credentials.ts';
import { loginFile } from './stored-login.ts';

/** It holds no secret. */
export interface AuthStatus {
  provider: ModelInfo['provider'];
  /** The server, for the Claude API and gateways. */
  host?: string;
  /** With `cloud`, the provider's own SDK finds the credentials. */
  method: 'api_key' | 'token' | 'api_key_and_token' | 'oauth' | 'cloud' | 'none';
  source?: string;
  /** Whether a request can be sent. Nothing here asks the server. */
  ready: boolean;
  note?: string;
}

export function authStatus(workspace: Workspace, settings: Settings): AuthStatus {
  const { provider, baseUrl } = chooseEndpoint(workspace.env, settings);
  if (baseUrl === undefined) {
    return {
      provider,
      method: 'cloud',
      ready: true,
      note: "The cloud's credentials are checked at the first request.",
    };
  }
  const { host } = new URL(baseUrl);
  const credentials = findCredentials(workspace);
  if (credentials === undefined) return { provider, host, method: 'none', ready: provider === 'gateway' };
  const { apiKey, token, source, login, isExpiring } = credentials;
  if (login?.type === 'oauth') {
    const hasExpired = isExpiring === true && login.refreshToken === undefined;
    const note = hasExpired ? 'The login has expired. Run "claw login" again.' : undefined;
    return { provider, host, method: 'oauth', source, ready: !hasExpired, note };
  }
  const method = token === undefined ? 'api_key' : apiKey === undefined ? 'token' : 'api_key_and_token';
  return { provider, host, method, source, ready: true };
}

/** What comes before the stored login, if anything does. */
export function overridingLogin(workspace: Workspace, settings: Settings): string | undefined {
  const { source, provider } = authStatus(workspace, settings);
  if (source === undefined)
    return provider === 'anthropic' || provider === 'gateway' ? undefined : `the ${provider} provider`;
  return source === loginFile(workspace.stateDir) ? undefined : source;
}
