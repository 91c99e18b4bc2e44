import { unlessAborted } from '../../../lib/async/abort.ts';
import { listenForRedirect, openBrowser } from '../../../lib/http/browser-login.ts';
import { messageOf, type Host } from '../../../sdk/index.ts';
import { newClient, startupTimeout, type ServerEndpoint } from './handshake.ts';
import { httpLink } from './link.ts';
import { loginFile, providerOf, sendsOwnCredentials, type McpLogin } from './oauth-provider.ts';

const LOGIN_MINUTES = 5;

/** Runs the OAuth flow in the browser. An earlier login is replaced only once this one has worked. */
export async function logIn(host: Host, { name, settings }: ServerEndpoint, cancelled: AbortSignal): Promise<void> {
  if (settings.url === undefined) throw new Error(`"${name}" is a local server, which takes its keys from "env".`);
  if (sendsOwnCredentials(settings)) throw new Error(`"${name}" has an Authorization header. Remove it to log in.`);
  const { clientId, clientSecret, callbackPort = 0, scopes } = settings.oauth ?? {};
  const listener = await listenForRedirect(callbackPort);
  // A client that was registered for Claude Code's fixed port names localhost.
  const redirectUrl = `http://${callbackPort === 0 ? '127.0.0.1' : 'localhost'}:${listener.port}/callback`;
  const state = crypto.randomUUID();
  const redirected = listener.redirectWith(state);
  let login: McpLogin = {
    redirectUrl,
    ...(clientId && { client: { client_id: clientId, client_secret: clientSecret } }),
  };
  let page: URL | undefined;
  const provider = providerOf({
    redirectUrl,
    scope: scopes,
    read: () => login,
    write: (changed) => void (login = changed),
    redirect: (url) => void (page = url),
  });
  const within = (ms: number): AbortSignal => AbortSignal.any([cancelled, AbortSignal.timeout(ms)]);
  const timeout = startupTimeout(host, settings);
  let link: ReturnType<typeof httpLink> | undefined;
  try {
    link = httpLink(host, settings, { ...provider, state: () => state });
    // The server's refusal says where to log in.
    await unlessAborted(newClient(host).connect(link.transport), within(timeout)).catch((error: unknown) => {
      if (page === undefined) throw error;
    });
    if (page === undefined) throw new Error('the server does not ask for a login');
    if (scopes !== undefined) page.searchParams.set('scope', scopes);
    host.notify('info', `To log in to "${name}", open:\n${page.href}`);
    openBrowser(page.href, host.workspace.env);
    const answer = await unlessAborted(redirected, within(LOGIN_MINUTES * 60_000));
    // The first link closed with the refusal.
    await link.close();
    link = httpLink(host, settings, provider);
    await unlessAborted(link.transport.finishAuth(answer), within(timeout));
    loginFile(host, settings).write(login);
  } catch (error) {
    throw new Error(`The login to "${name}" failed: ${messageOf(error)}`, { cause: error });
  } finally {
    listener.close();
    await link?.close();
  }
}
