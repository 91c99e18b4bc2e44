import type { Workspace } from '../../../sdk/index.ts';
import { variable } from '../../routes/endpoint.ts';
import { isVendorsOwn, type NamedProvider } from '../../routes/named-provider.ts';
import { checkedSecret } from './credentials.ts';
import { loginFile } from '../../routes/login-file.ts';
import { readLogin } from './stored-login.ts';

export interface ProviderKey {
  key: string;
  /** The variable or the file that it came from. */
  source: string;
}

/** The environment comes before a stored key. */
export function findKey(provider: NamedProvider, { env, stateDir }: Workspace): ProviderKey | undefined {
  for (const source of provider.keyVariables) {
    const key = checkedSecret(variable(env, source), source);
    if (key !== undefined) return { key, source };
  }
  const login = readLogin(stateDir, provider.name);
  if (login?.type !== 'api_key' || login.origin !== URL.parse(provider.baseUrl)?.origin) return undefined;
  return { key: login.key, source: loginFile(stateDir, provider.name) };
}

/** A server at an address of the person's own may take requests without one. */
export function needsKey(provider: NamedProvider): boolean {
  return provider.settings.apiKeyEnv !== undefined || isVendorsOwn(provider);
}

/** The key to send, if there is one. It throws if the provider needs one and there is none. */
export function requireKey(provider: NamedProvider, workspace: Workspace): string | undefined {
  const found = findKey(provider, workspace);
  if (found === undefined && needsKey(provider)) throw new Error(keyAdvice(provider, workspace));
  return found?.key;
}

export function keyAdvice(provider: NamedProvider, workspace: Workspace): string {
  const { name, keyVariables } = provider;
  const source = findKey(provider, workspace)?.source;
  if (source !== undefined)
    return keyVariables.includes(source) ? `Check ${source}.` : `Run "claw login ${name}" again.`;
  const set = keyVariables[0] === undefined ? 'Store' : `Set ${keyVariables[0]}, or store`;
  return `claw has no API key for ${name}. ${set} a key with "claw login ${name}".`;
}

/** The headers from the provider's settings, by names in lower case, so that they replace claw's own. */
export function headersOf({ settings }: NamedProvider): Record<string, string> {
  return Object.fromEntries(Object.entries(settings.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
}

/** All that a request needs in order to be let in. */
export function accessHeaders(provider: NamedProvider, key: string | undefined): Record<string, string> {
  const [name, value] = provider.api === 'gemini' ? ['x-goog-api-key', `${key}`] : ['authorization', `Bearer ${key}`];
  return { ...(key && { [name]: value }), ...headersOf(provider) };
}
