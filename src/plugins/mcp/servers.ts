import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../sdk/index.ts';
import { nearest } from '../../sdk/nearest.ts';
import { serverPrefixes } from './names.ts';
import { Server } from './server.ts';

/** The bytes of tool definitions that all servers together may put in the prompt. The rest are deferred. */
const LOADED_BYTES = 8000;

/** The servers of one session, which follow its settings. */
export class Servers {
  readonly #host: Host;
  readonly #servers = new Map<string, Server>();
  readonly #closing = new Set<Promise<void>>();
  readonly #stopWatching: () => void;

  /** Resolves once the tools known from earlier runs are offered. No server has answered by then. */
  static async start(host: Host): Promise<Servers> {
    const servers = new Servers(host);
    await servers.#followSettings();
    return servers;
  }

  private constructor(host: Host) {
    this.#host = host;
    this.#stopWatching = host.settings.onChange(() => void this.#followSettings());
  }

  all(): Server[] {
    return [...this.#servers.values()];
  }

  named(name: string): Server {
    const server = this.#servers.get(name);
    if (server !== undefined) return server;
    const guess = nearest(name, [...this.#servers.keys()]);
    const next = guess === undefined ? 'Run "claw mcp list" to see them.' : `Did you mean "${guess}"?`;
    throw new Error(`There is no MCP server named "${name}". ${next}`);
  }

  async close(): Promise<void> {
    this.#stopWatching();
    await Promise.all([...this.#closing, ...this.all().map((server) => server.close())]);
  }

  async #followSettings(): Promise<void> {
    const wanted = new Map(Object.entries(this.#host.settings.get().mcpServers ?? {}));
    const prefixes = serverPrefixes([...wanted.keys()]);
    for (const [name, server] of this.#servers) {
      if (server.prefix === prefixes.get(name) && isDeepStrictEqual(server.settings, wanted.get(name))) continue;
      this.#servers.delete(name);
      this.#closing.add(server.close());
    }
    const added = [...wanted].filter(([name]) => !this.#servers.has(name));
    await Promise.all(
      added.map(([name, settings]) => {
        const loadedBytes = LOADED_BYTES / wanted.size;
        const server = new Server(this.#host, { name, prefix: prefixes.get(name) ?? '', settings, loadedBytes });
        this.#servers.set(name, server);
        return server.start();
      }),
    );
  }
}
