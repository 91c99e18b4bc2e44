import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../lib/errors.ts';
import { listenForRedirect, openBrowser, type RedirectListener } from '../../../lib/http/browser-login.ts';
import { createHttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { OAuthSettings } from '../../../sdk/settings/model.ts';
import { checkedSecret } from './credentials.ts';
import { changeLogin } from './login-store.ts';
import { authorize } from './oauth.ts';

const DEFAULT_CALLBACK_PORT = 4545;
const SIGN_IN_TIMEOUT_MS = 600_000;

/** The person who is signing in. */
export interface SignInPrompter {
  tell(text: string): void;
  /** One line, which is not shown. Undefined when there is no more input. */
  readSecret(question: string, signal: AbortSignal): Promise<string | undefined>;
}

export async function storeApiKey({ stateDir }: Workspace, person: SignInPrompter): Promise<void> {
  const typed = await person.readSecret('API key (hidden): ', AbortSignal.timeout(SIGN_IN_TIMEOUT_MS));
  const key = typed?.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (!key) throw new Error('No key was given. Type one, or pipe it in: claw login < key.txt');
  if (/\s|^ANTHROPIC_\w+=/.test(key)) throw new Error('That is more than a key. Give the key alone.');
  checkedSecret(key, 'The key');
  await changeLogin(stateDir, async () => ({ type: 'api_key', key }));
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
