import { createHttpClient, type HttpClient } from '../../lib/http/client.ts';
import type { Env } from '../routes/endpoint.ts';
import type { NamedProvider } from '../routes/named-provider.ts';

/** A session's connections to models. A proxy cannot reach a server on this machine, so those have their own. */
export class HttpClients {
  readonly #usual: HttpClient;
  readonly #local: HttpClient;

  constructor(env: Env) {
    this.#usual = createHttpClient(env);
    this.#local = createHttpClient({
      ...env,
      no_proxy: `127.0.0.1,localhost,${env.no_proxy || env.NO_PROXY || '::1'}`,
    });
  }

  for(provider: NamedProvider | undefined): HttpClient {
    return provider?.builtIn?.isLocal ? this.#local : this.#usual;
  }

  close(): void {
    this.#usual.close();
    this.#local.close();
  }
}
