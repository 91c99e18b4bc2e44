import { messageOf } from '../../../lib/errors.ts';
import type { ProviderInfo, Settings, Workspace } from '../../../sdk/index.ts';
import { chooseEndpoint } from '../../routes/endpoint.ts';
import { allProviders, routeOf, type NamedProvider } from '../../routes/named-provider.ts';
import { findCredentials, NO_CREDENTIALS } from './credentials.ts';
import { findKey, keyAdvice, needsKey } from './provider-key.ts';

/** It holds no secret. */
export interface AuthStatus {
  provider: string;
  /** The server, except on a cloud. */
  host?: string;
  /** With `cloud`, the provider's own SDK finds the credentials. */
  method: 'api_key' | 'token' | 'api_key_and_token' | 'oauth' | 'cloud' | 'none';
  source?: string;
  /** Whether a request can be sent. Nothing here asks the server. */
  ready: boolean;
  /** If it is not ready, this says what to do. */
  note?: string;
}

/** For the provider that a model's name leads to. */
export function authStatus(model: string, workspace: Workspace, settings: Settings): AuthStatus {
  const { provider } = routeOf(model, workspace, settings);
  return provider === undefined ? claudeStatus(workspace, settings) : providerStatus(provider, workspace);
}

export function providerStatus(provider: NamedProvider, workspace: Workspace): AuthStatus {
  const { name, baseUrl, problem } = provider;
  const source = findKey(provider, workspace)?.source;
  const note = problem ?? (source === undefined && needsKey(provider) ? keyAdvice(provider, workspace) : undefined);
  const method = source === undefined ? 'none' : 'api_key';
  return { provider: name, host: URL.parse(baseUrl)?.host, method, source, ready: note === undefined, note };
}

export function claudeStatus(workspace: Workspace, settings: Settings): AuthStatus {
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
  if (credentials === undefined) {
    const ready = provider === 'gateway';
    return { provider, host, method: 'none', ready, note: ready ? undefined : NO_CREDENTIALS };
  }
  const { apiKey, token, source, login, isExpiring } = credentials;
  if (login?.type === 'oauth') {
    const hasExpired = isExpiring === true && login.refreshToken === undefined;
    const note = hasExpired ? 'The login has expired. Run "claw login" again.' : undefined;
    return { provider, host, method: 'oauth', source, ready: !hasExpired, note };
  }
  const method = token === undefined ? 'api_key' : apiKey === undefined ? 'token' : 'api_key_and_token';
  return { provider, host, method, source, ready: true };
}

/** What to tell a person who cannot send this model a request yet. */
export function missingCredentials(model: string, workspace: Workspace, settings: Settings): string | undefined {
  try {
    const { ready, note } = authStatus(model, workspace, settings);
    return ready ? undefined : note;
  } catch (error) {
    return messageOf(error);
  }
}

export function providerInfos(workspace: Workspace, settings: Settings): ProviderInfo[] {
  const infoOf = (name: string, isLocal: boolean, look: () => AuthStatus): ProviderInfo => {
    try {
      const { provider, host = provider, source } = look();
      return { name, host, isLocal, keySource: source };
    } catch {
      // Its key is damaged, and a new one mends that.
      return { name, host: name, isLocal };
    }
  };
  const named = allProviders(workspace.env, settings).map((provider) =>
    infoOf(provider.name, provider.builtIn?.isLocal === true, () => providerStatus(provider, workspace)),
  );
  return [infoOf('anthropic', false, () => claudeStatus(workspace, settings)), ...named];
}
