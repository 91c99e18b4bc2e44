import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../lib/errors.ts';
import { listenForRedirect, openBrowser, type RedirectListener } from '../../../lib/http/browser-login.ts';
import { createHttpClient } from '../../../lib/http/client.ts';
import type { Settings, Workspace } from '../../../sdk/index.ts';
import type { OAuthSettings } from '../../../sdk/settings/model.ts';
import type { NamedProvider } from '../../routes/named-provider.ts';
import { checkedSecret } from './credentials.ts';
import { changeLogin } from './login-store.ts';
import { authorize } from './oauth.ts';
import { claudeStatus, providerStatus } from './status.ts';
import { loginFile } from '../../routes/login-file.ts';

const DEFAULT_CALLBACK_PORT = 4545;
export const SIGN_IN_TIMEOUT_MS = 600_000;

/** The person who is signing in. */
export interface SignInPrompter {
  tell(text: string): void;
  /** One line, which is not shown. Undefined when there is no more input. */
  readSecret(question: string, signal: AbortSignal): Promise<string | undefined>;
}

/** Stores a key as it was pasted, for the Claude API or a gateway unless it names a provider. */
export async function storeApiKey(
  { stateDir }: Workspace,
  provider: NamedProvider | undefined,
  typed = '',
): Promise<void> {
  if (provider?.problem !== undefined) throw new Error(provider.problem);
  const key = typed.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (!key)
    throw new Error(
      `No key was given. Type one, or pipe it in: claw login ${provider ? `${provider.name} ` : ''}< key.txt`,
    );
  if (/\s|^[A-Z_]+_(KEY|TOKEN)=/.test(key)) throw new Error('That is more than a key. Give the key alone.');
  checkedSecret(key, 'The key');
  const origin = provider && new URL(provider.baseUrl).origin;
  await changeLogin(stateDir, async () => ({ type: 'api_key', key, origin }), provider?.name);
}

/** Says where a login was stored, and what comes before it if anything does. */
export function storedLoginReport(
  workspace: Workspace,
  settings: Settings,
  provider: NamedProvider | undefined,
): string {
  const file = loginFile(workspace.stateDir, provider?.name);
  const status = provider === undefined ? claudeStatus(workspace, settings) : providerStatus(provider, workspace);
  const first = status.method === 'cloud' ? `the ${status.provider} provider` : status.source;
  return `Saved in ${file}.${first === file ? '' : `\nIt is not in use here, because ${first} comes first.`}`;
}

export async function signInWithOAuth(
  { stateDir, env }: Workspace,
  settings: OAuthSettings & { manual: boolean },
  person: SignInPrompter,
): Promise<void> {
  const port = settings.callbackPort ?? DEFAULT_CALLBACK_PORT;
  const listener = settings.manual ? undefined : await listen(port, person);
  const http = createHttpClient(env);
  try {
    const callback = `http://localhost:${listener?.port ?? port}/callback`;
    const redirectUri = listener === undefined ? (settings.manualRedirectUrl ?? callback) : callback;
    const { url, state, complete } = await authorize(settings, redirectUri, http);
    person.tell(`Open this page to sign in:\n\n  ${url}\n`);
    if (!settings.manual) openBrowser(url, env);
    const login = await complete(await awaitCode(state, listener, person));
    await changeLogin(stateDir, async () => login);
  } finally {
    listener?.close();
    http.close();
  }
}

/** The code comes from the browser's redirect to this machine or from the person, whichever is first. */
async function awaitCode(
  state: string,
  listener: RedirectListener | undefined,
  person: SignInPrompter,
): Promise<URLSearchParams> {
  const done = new AbortController();
  const redirect = listener?.redirectWith(state);
  const request = redirect ? 'If the browser cannot reach this machine, paste' : 'Paste';
  const pasted = person
    .readSecret(`${request} the code or the final address here (hidden): `, done.signal)
    .then((text) => (text === undefined ? redirect : pastedParameters(text, state)));
  const timeout = sleep(SIGN_IN_TIMEOUT_MS, undefined, { signal: done.signal });
  const parameters = await Promise.race([pasted, redirect ?? pasted, timeout]).finally(() => done.abort());
  if (parameters === undefined) throw new Error('No code came. Run "claw login" again.');
  return parameters;
}

async function listen(port: number, person: SignInPrompter): Promise<RedirectListener | undefined> {
  try {
    return await listenForRedirect(port);
  } catch (error) {
    person.tell(`Port ${port} cannot be used (${codeOf(error)}), so the code must be pasted.`);
    return undefined;
  }
}

/** Takes the address that the browser ended at, a bare code, or the `code#state` that some providers show. */
function pastedParameters(text: string, expectedState: string): URLSearchParams {
  const query = /(?:^|\?)((?:[^#]*&)?(?:code|error)=[^#]*)/.exec(text.trim())?.[1];
  if (query !== undefined) return new URLSearchParams(query);
  const [code = '', state = expectedState] = text.trim().split('#');
  return new URLSearchParams({ code, state });
}
