import { isDeepStrictEqual } from 'node:util';
import { nearest } from '../../lib/text/nearest.ts';
import type { Host } from '../../sdk/index.ts';
import { serverPrefixes } from './names.ts';
import { Server } from './server.ts';

/** The bytes of tool definitions that all servers together may put in the prompt. The rest are deferred. */
const LOADED_BYTES = 8000;

/** The servers of one session. */
export class Servers {
  readonly #host: Host;
  readonly #servers = new Map<string, Server>();
  readonly #closing = new Set<Promise<void>>();

  constructor(host: Host) {
    this.#host = host;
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
    await Promise.all([...this.#closing, ...this.all().map((server) => server.close())]);
  }

  /** Starts and stops servers to match. The tools known from earlier runs are on offer at once. */
  followSettings(): void {
    const wanted = new Map(Object.entries(this.#host.settings.get().mcpServers ?? {}));
    const prefixes = serverPrefixes([...wanted.keys()]);
    for (const [name, server] of this.#servers) {
      if (server.prefix === prefixes.get(name) && isDeepStrictEqual(server.settings, wanted.get(name))) continue;
      this.#servers.delete(name);
      this.#closing.add(server.close());
    }
    const loadedBytes = LOADED_BYTES / wanted.size;
    for (const [name, settings] of wanted) {
      const existing = this.#servers.get(name);
      if (existing?.status.state === 'needs trust') void existing.settled();
      if (existing !== undefined) continue;
      const server = new Server(this.#host, { name, prefix: prefixes.get(name) ?? '', settings, loadedBytes });
      this.#servers.set(name, server);
      server.start();
    }
  }
}
