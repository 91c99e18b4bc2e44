import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { execa } from 'execa';

/** Opens a web page in the person's browser, if there is one. The caller always shows the URL too. */
export function openBrowser(url: string, env: Readonly<Record<string, string | undefined>>): void {
  if (!/^https?:\/\//.test(url)) return;
  const hasDesktop = Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
  const opener = env.BROWSER || (process.platform === 'darwin' ? 'open' : hasDesktop && 'xdg-open');
  if (!opener) return;
  const options = { env, extendEnv: false, stdio: 'ignore', detached: true, reject: false } as const;
  execa(opener, [url], options).nodeChildProcess.unref();
}

export interface RedirectListener {
  port: number;
  /** The parameters of the first redirect that carries this state. Any other request is turned away. */
  redirectWith(state: string): Promise<URLSearchParams>;
  close(): void;
}

/** Listens on loopback for an OAuth redirect. Port 0 takes any that is free, and a port in use rejects. */
export async function listenForRedirect(port: number): Promise<RedirectListener> {
  const awaited = new Map<string | null, (parameters: URLSearchParams) => void>();
  const server = http.createServer((request, response) => {
    const parameters = new URLSearchParams(/\?(.*)/.exec(request.url ?? '')?.[1]);
    const deliver = awaited.get(parameters.get('state'));
    response.writeHead(deliver ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
    const text = deliver ? 'Close this page and go back to claw.' : 'claw is not waiting for this sign-in.';
    response.end(text, () => deliver?.(parameters));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    redirectWith: (state) => new Promise((resolve) => awaited.set(state, resolve)),
    close: () => server.close().closeAllConnections(),
  };
}
